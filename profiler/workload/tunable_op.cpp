// The rows of PyTorch's TunableOp files, tuned or untuned.
#include "workload/tunable_op.hpp"

#include "host/failure.hpp"
#include "workload/gemm_shape.hpp"

namespace wavetile::profiler {
namespace {

ElementTypes tunable_types(const std::string& word) {
    constexpr const char* inputs[] = {"f32", "tf32", "f16", "bf16", "f64"};
    const std::string input = inputs[chosen("the type", word, "float tf32 Half BFloat16 double")];
    return {.input = input, .output = input == "tf32" ? "f32" : input};
}

GemmShape tunable_shape(const std::string& problem, const std::string& transposes,
                        bool is_batched) {
    const std::vector<std::string> parts = split(lower_case(problem), '_');
    const std::size_t sizes_end = is_batched ? 6 : 4;
    const bool has_leading = parts.size() == sizes_end + 4 && parts[sizes_end] == "ld";
    if ((parts.size() != sizes_end && !has_leading) || (is_batched && parts[4] != "b") ||
        parts[0] != transposes) {
        throw Failure("the problem is " + echoed(problem) + ", but must have the form " +
                      transposes + "_M_N_K" + (is_batched ? "_B_BATCH" : "") + "[_ld_LDA_LDB_LDC]");
    }
    GemmShape shape{.m = whole_number("M", parts[1]),
                    .n = whole_number("N", parts[2]),
                    .k = whole_number("K", parts[3]),
                    .a = {.order = blas_order(transposes[0] == 't')},
                    .b = {.order = blas_order(transposes[1] == 't')}};
    if (is_batched) shape.batch = whole_number("BATCH", parts[5]);
    if (has_leading) {
        shape.a.leading = whole_number("LDA", parts[sizes_end + 1]);
        shape.b.leading = whole_number("LDB", parts[sizes_end + 2]);
        shape.d.leading = whole_number("LDC", parts[sizes_end + 3]);
    }
    return shape;
}

GemmWorkload tunable_workload(const std::string& operation, const std::string& problem) {
    const std::vector<std::string> parts = split(operation, '_');
    const std::string kind = lower_case(parts[0]);
    if (kind == "scaledgemmtunableop") {
        throw Failure("there is no support for ScaledGemmTunableOp's scaled operands");
    }
    chosen("the operation", parts[0],
           "GemmTunableOp GemmAndBiasTunableOp GemmStridedBatchedTunableOp");
    if (parts.size() != 3 || !is_one_of(parts[2], "nn nt tn tt")) {
        throw Failure("the operation is " + echoed(operation) +
                      ", but must end in a type and NN, NT, TN or TT");
    }
    const bool is_batched = kind == "gemmstridedbatchedtunableop";
    GemmWorkload gemm = gemm_workload(tunable_shape(problem, lower_case(parts[2]), is_batched),
                                      tunable_types(parts[1]));
    gemm.has_bias = kind == "gemmandbiastunableop";
    return gemm;
}

}  // namespace

std::optional<GemmWorkload> parse_tunable_op(const Row& row) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
        // A time stamp or a rank may come before it.
        const std::string word = row.cells[i].substr(row.cells[i].find_last_of(" \t:]") + 1);
        const std::string name = lower_case(word);
        if (!is_identifier(name) || name.find("gemm") == std::string::npos ||
            name.find("tunableop_") == std::string::npos) {
            continue;
        }
        return tunable_workload(word, i + 1 < row.cells.size() ? row.cells[i + 1] : "");
    }
    return std::nullopt;
}

}  // namespace wavetile::profiler
