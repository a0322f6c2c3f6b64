// The GEMM driver's arguments, and the job that they describe.
#include "drivers/drivers.hpp"
#include "drivers/job.hpp"
#include "wavetile/reference/gemm.hpp"

namespace wavetile::profiler {

namespace {

using GemmPlanner = Planner<GemmProblem>;

/// Such as "mk_kn_mn".
std::string layout_name(const GemmOrders& orders) {
    const auto spelled = [](MatrixOrder order, char rows, char columns) {
        return order == RowMajor::order ? std::string{rows, columns} : std::string{columns, rows};
    };
    return spelled(orders.a, 'm', 'k') + '_' + spelled(orders.b, 'k', 'n') + '_' +
           spelled(orders.d, 'm', 'n');
}

Usage gemm_usage() {
    std::string layouts = "How A, B and C are stored; the second letter varies fastest:";
    for (int layout = 0; layout < gemm_algorithm_count; ++layout) {
        layouts += layout % 4 == 0 ? "\n" : "   ";
        layouts += std::to_string(layout) + ": " + layout_name(gemm_orders(layout));
    }
    Usage usage = driver_usage({.layout = layouts,
                                .algorithm = "The same number as layout",
                                .inputs = "A and B",
                                .init_style = InitStyle::gemm},
                               {{"M", "Rows of A and C", 1},
                                {"N", "Columns of B and C", 1},
                                {"K", "Columns of A and rows of B", 1}});
    usage.program = "gemm_driver_offline";
    usage.summary = "Runs, times and verifies a matrix product, C = A B.";
    usage.example = "1 1 1 5 0 1 256 384 512";
    usage.optional_parameters = {{"M01", "Accepted and ignored: the library orders its tiles", 1},
                                 {"N01", "Likewise; it must come with M01", 1}};
    return usage;
}

int read_layout(const CommandLine& line) {
    const DriverArgument& layout = line.argument("layout");
    if (!is_within<Long>(layout.value, gemm_algorithm_count)) {
        throw Failure(layout.stated() + ", but must be from 0 to " +
                      std::to_string(gemm_algorithm_count - 1));
    }
    if (line["algo"] != layout.value) {
        throw Failure(line.argument("algo").stated() + ", but must equal layout, and " +
                      layout.stated());
    }
    return static_cast<int>(layout.value);
}

NamedTensor stored_matrix(const char* name, const reference::Shape& shape, MatrixOrder order) {
    return {name, order == RowMajor::order ? reordered(shape, {1, 2}) : reordered(shape, {2, 1})};
}

Job gemm_job(const GemmPlanner& planner, const CommandLine& line) {
    const int layout = read_layout(line);
    const GemmOrders orders = gemm_orders(layout);
    const GemmProblem problem{.m = line["M"], .n = line["N"], .k = line["K"]};
    check(validate(problem, orders), {{"m", "M"}, {"n", "N"}, {"k", "K"}});

    const reference::Operation operation = reference::gemm(problem, orders);
    const NamedTensor a = stored_matrix("a", operation.first, orders.a);
    const NamedTensor b = stored_matrix("b", operation.second, orders.b);
    const NamedTensor c = stored_matrix("c", operation.output, orders.d);
    Job job{.header = {.layout = layout,
                       .tensors = {a, b, c},
                       .algorithm = "device_gemm_xdlops_" + layout_name(orders)},
            .operation = operation,
            .types = planner.types,
            .flops = problem.flops(),
            .size_arguments = {"M", "N", "K"},
            .plan = std::bind_front(planner.plan, problem, layout),
            .first = a,
            .second = b,
            .output_name = c.name,
            .init_style = InitStyle::gemm};
    if (line.find("M01") != nullptr) {
        job.warnings.emplace_back("M01 and N01 are ignored, since the library orders its tiles");
    }
    return job;
}

}  // namespace

int run_gemm_driver(const std::vector<GemmPlanner>& planners, Words words) {
    Usage usage = gemm_usage();
    usage.types = type_names(planners);
    return run_driver(usage, words,
                      [&](const CommandLine& line) { return gemm_job(planners[line.type], line); });
}

}  // namespace wavetile::profiler
