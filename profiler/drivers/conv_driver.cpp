// The convolution drivers' arguments, and the job that they describe.
#include "drivers/drivers.hpp"
#include "drivers/job.hpp"
#include "wavetile/problem/conv_validation.hpp"
#include "wavetile/reference/convolution.hpp"

namespace wavetile::profiler {

namespace {

using ConvPlanner = Planner<ConvProblem<2>>;

/// Indices into the header's tensors.
enum ConvTensor { input_tensor, filter_tensor, output_tensor };

/// All that tells the convolution drivers apart.
struct ConvDriver {
    ConvDirection direction;
    const char* program;
    /// As in the algorithms' names.
    const char* direction_name;
    const char* summary;
    /// For `--help`: the two tensors that are read.
    const char* inputs;
    ConvTensor first;
    ConvTensor second;
    ConvTensor result;
    InitStyle init_style = InitStyle::convolution;
    bool is_online = false;

    int algorithm_count() const { return static_cast<int>(conv_algorithms(direction).size()); }
    /// The place in the direction's table that this driver's number means.
    int index_of(Long number) const {
        return is_online ? online_forward_algorithms[number] : static_cast<int>(number);
    }
    const ConvAlgorithm& algorithm(Long number) const {
        return conv_algorithms(direction)[index_of(number)];
    }
};
static_assert(online_forward_algorithms.size() == forward_algorithms.size());

/// In the order of `ConvDirection`.
constexpr std::array conv_drivers{
    ConvDriver{.direction = ConvDirection::forward,
               .program = "conv_fwd_driver_offline",
               .direction_name = "forward",
               .summary = "Runs, times and verifies a forward convolution.",
               .inputs = "the input and the filter",
               .first = input_tensor,
               .second = filter_tensor,
               .result = output_tensor},
    ConvDriver{.direction = ConvDirection::backward_data,
               .program = "conv_bwd_driver_offline",
               .direction_name = "backward_data",
               .summary =
                   "Runs, times and verifies a backward-data convolution. Sizes are those of "
                   "the forward problem.",
               .inputs = "the output gradient and the filter",
               .first = output_tensor,
               .second = filter_tensor,
               .result = input_tensor},
    ConvDriver{.direction = ConvDirection::backward_weight,
               .program = "conv_wrw_driver_offline",
               .direction_name = "backward_weight",
               .summary = "Runs, times and verifies a backward-weight convolution. Sizes are those "
                          "of the forward problem.",
               .inputs = "the input and the output gradient",
               .first = input_tensor,
               .second = output_tensor,
               .result = filter_tensor,
               .init_style = InitStyle::backward_weight},
};

// The original README gave the backward-data driver an algorithm that it never had.
constexpr int backward_alias = 5;
constexpr int backward_alias_meaning = 1;

Long layout_number(ChannelOrder order) { return order == Nchw::order ? 0 : 1; }

std::string algorithm_help(const ConvDriver& driver) {
    std::string help = "xdlops uses the matrix cores, dlops does not:";
    for (int number = 0; number < driver.algorithm_count(); ++number) {
        const ConvAlgorithm& algorithm = driver.algorithm(number);
        help += '\n' + std::to_string(number) + ": " + algorithm.name + " (layout " +
                std::to_string(layout_number(algorithm.kernel.order)) + ')';
    }
    if (driver.direction == ConvDirection::backward_data) help += "\n5: the same as 1";
    return help;
}

Usage conv_usage(const ConvDriver& driver) {
    Usage usage = driver_usage(
        {.layout = "Of input, filter and output. 0: NCHW, KCYX, NKHW   1: NHWC, KYXC, NHWK",
         .algorithm = algorithm_help(driver),
         .inputs = driver.inputs,
         .init_style = driver.init_style},
        {{"N", "Images in the batch", 1},
         {"K", "Output channels", 1},
         {"C", "Input channels", 1},
         {"Y", "Filter height", 1},
         {"X", "Filter width", 1},
         {"Hi", "Input height", 1},
         {"Wi", "Input width", 1},
         {"Sy", "Stride down the height", 1},
         {"Sx", "Stride across the width", 1},
         {"Dy", "Dilation down the height", 1},
         {"Dx", "Dilation across the width", 1},
         {"LeftPy", "Padding at the top", 0},
         {"LeftPx", "Padding on the left", 0},
         {"RightPy", "Padding at the bottom", 0},
         {"RightPx", "Padding on the right", 0}});
    usage.program = driver.program;
    usage.summary = driver.summary;
    usage.example = std::string(driver.is_online ? "1 3" : "1 1") +
                    " 1 5 0 1 2 64 32 3 3 14 14 1 1 1 1 1 1 1 1";
    if (driver.direction == ConvDirection::backward_weight) {
        usage.optional_parameters = {
            {"desired_grid_size",
             "Algorithms 2 to 4 split the reduction to reach about this many blocks.\n"
             "Without it the library picks",
             0}};
    }
    return usage;
}

int read_algorithm(const ConvDriver& driver, const CommandLine& line) {
    if (line["layout"] != 0 && line["layout"] != 1) {
        throw Failure(line.argument("layout").stated() + ", but must be 0 (NCHW) or 1 (NHWC)");
    }
    const bool has_alias = driver.direction == ConvDirection::backward_data;
    const DriverArgument& given = line.argument("algo");
    const Long number =
        has_alias && given.value == backward_alias ? backward_alias_meaning : given.value;
    if (!is_within<Long>(number, driver.algorithm_count())) {
        throw Failure(given.stated() + ", but must be from 0 to " +
                      std::to_string(driver.algorithm_count() - 1) + (has_alias ? ", or 5" : ""));
    }
    const Long layout = layout_number(driver.algorithm(number).kernel.order);
    if (layout != line["layout"]) {
        throw Failure(given.stated() + " (" + driver.algorithm(number).name +
                      "), which needs layout " + std::to_string(layout) + ", but " +
                      line.argument("layout").stated());
    }
    return static_cast<int>(number);
}

ConvProblem<2> read_problem(ConvDirection direction, const CommandLine& line) {
    const ConvProblem<2> problem{.batch = line["N"],
                                 .in_channels = line["C"],
                                 .out_channels = line["K"],
                                 .input = {line["Hi"], line["Wi"]},
                                 .filter = {line["Y"], line["X"]},
                                 .stride = {line["Sy"], line["Sx"]},
                                 .dilation = {line["Dy"], line["Dx"]},
                                 .pad_before = {line["LeftPy"], line["LeftPx"]},
                                 .pad_after = {line["RightPy"], line["RightPx"]}};
    check(validate(problem, direction), {{"batch", "N"},
                                         {"in_channels", "C"},
                                         {"out_channels", "K"},
                                         {"input[0]", "Hi"},
                                         {"input[1]", "Wi"},
                                         {"filter[0]", "Y"},
                                         {"filter[1]", "X"},
                                         {"output()[0]", "Ho (from Hi, LeftPy and RightPy)"},
                                         {"output()[1]", "Wo (from Wi, LeftPx and RightPx)"}});
    return problem;
}

Header conv_header(const ConvDriver& driver, const ConvAlgorithm& algorithm,
                   const ConvProblem<2>& problem) {
    const ChannelOrder order = algorithm.kernel.order;
    const auto forward = reference::convolution(problem, ConvDirection::forward, order);
    const auto stored = [order](const reference::Shape& shape) {
        return order == Nchw::order ? shape : reordered(shape, {0, 2, 3, 1});
    };
    return {.layout = layout_number(order),
            .tensors = {{"in", stored(forward.first)},
                        {"wei", stored(forward.second)},
                        {"out", stored(forward.output)}},
            .axes = {{"InLeftPads", problem.pad_before},
                     {"InRightPads", problem.pad_after},
                     {"ConvStrides", problem.stride},
                     {"ConvDilations", problem.dilation}},
            .algorithm = std::string("device_convolution_") + driver.direction_name +
                         "_implicit_gemm_" + algorithm.name};
}

std::vector<std::string> kernel_notes(const ConvDriver& driver, const ConvKernel& kernel) {
    std::vector<std::string> sharers;
    for (int number = 0; number < driver.algorithm_count(); ++number) {
        if (driver.algorithm(number).kernel == kernel) sharers.push_back(std::to_string(number));
    }
    std::vector<std::string> notes;
    if (sharers.size() > 1) {
        notes.push_back("algorithms " + listed(sharers, "and") + " share one kernel");
    }
    if (kernel.splits_k) {
        notes.emplace_back("the parts of the split reduction are added in order, not by atomics");
    }
    return notes;
}

/// As in the original, there are as many parts as fit into the desired grid.
Result<AnyPlan> plan_split(const std::function<Result<AnyPlan>(const PlanOptions&)>& plan,
                           PlanOptions options, std::optional<Long> desired_grid_size) {
    if (desired_grid_size) {
        const Result<AnyPlan> unsplit = plan(options);
        if (!unsplit) return unsplit.status();
        Long tiles = 1;
        for (const LaunchSummary& launch : unsplit->launches) {
            if (launch.role == LaunchSummary::Role::gemm) tiles = launch.blocks;
        }
        options.parts = static_cast<int>(max<Long>(*desired_grid_size / tiles, 1));
    }
    options.split = Split::split_k;
    return plan(options);
}

Job conv_job(const ConvDriver& driver, const ConvPlanner& planner, const CommandLine& line) {
    const int number = read_algorithm(driver, line);
    const ConvAlgorithm& algorithm = driver.algorithm(number);
    const ConvProblem<2> problem = read_problem(driver.direction, line);
    const Header header = conv_header(driver, algorithm, problem);
    Job job{.header = header,
            .notes = kernel_notes(driver, algorithm.kernel),
            .operation = reference::convolution(problem, driver.direction, algorithm.kernel.order),
            .types = planner.types,
            .flops = problem.flops(),
            .size_arguments = {"N", "K", "C", "Hi", "Wi", "Y", "X", "LeftPy", "LeftPx", "RightPy",
                               "RightPx"},
            .plan = std::bind_front(planner.plan, problem, driver.index_of(number)),
            .first = header.tensors[driver.first],
            .second = header.tensors[driver.second],
            .output_name = header.tensors[driver.result].name,
            .init_style = driver.init_style,
            .logs_in_reverse = driver.direction == ConvDirection::backward_weight};
    if (number != line["algo"]) job.warnings.emplace_back("algo 5 is taken as an alias of algo 1");

    std::optional<Long> grid_size;
    if (const DriverArgument* given = line.find("desired_grid_size")) grid_size = given->value;
    if (algorithm.kernel.splits_k) {
        job.plan = [plan = job.plan, grid_size](const PlanOptions& options) {
            return plan_split(plan, options, grid_size);
        };
    } else if (grid_size) {
        job.warnings.emplace_back("desired_grid_size is ignored, since this algo does not split");
    }
    return job;
}

int run_as(const ConvDriver& driver, const std::vector<ConvPlanner>& planners, Words words) {
    Usage usage = conv_usage(driver);
    usage.types = type_names(planners);
    return run_driver(usage, words, [&](const CommandLine& line) {
        return conv_job(driver, planners[line.type], line);
    });
}

}  // namespace

int run_conv_driver(ConvDirection direction, const std::vector<ConvPlanner>& planners,
                    Words words) {
    return run_as(conv_drivers[static_cast<int>(direction)], planners, words);
}

int run_online_conv_driver(const std::vector<ConvPlanner>& planners, Words words) {
    ConvDriver driver = conv_drivers[static_cast<int>(ConvDirection::forward)];
    driver.program = "conv_fwd_driver_online";
    driver.summary = "Compiles a forward convolution's kernel, then runs, times and verifies it.";
    driver.is_online = true;
    return run_as(driver, planners, words);
}

}  // namespace wavetile::profiler
