// The GEMM command lines of rocblas-bench and hipblaslt-bench.
#include "workload/blas_bench.hpp"

#include <algorithm>

#include "wavetile/core/math.hpp"
#include "workload/flags.hpp"
#include "workload/gemm_shape.hpp"

namespace wavetile::profiler {
namespace {

constexpr Flag common_blas_flags[] = {
    {"-m --sizem", "128", "rows of D"},
    {"-n --sizen", "128", "columns of D"},
    {"-k --sizek", "128", "length of each sum"},
    {"--transA --transposeA", "N", "N, T or C"},
    {"--transB --transposeB", "N", "N, T or C"},
    {"--lda", "", "elements between the stored columns of A"},
    {"--ldb", "", "the same, for B"},
    {"--ldc", "", "the same, for C"},
    {"--ldd", "", "the same, for D"},
    {"--batch_count --batch", "1", "products"},
    {"--stride_a", "", "elements between the matrices of A; packed if left out"},
    {"--stride_b", "", "the same, for B"},
    {"--stride_c", "", "the same, for C"},
    {"--stride_d", "", "the same, for D"},
    {"--alpha", "1", "the factor of A * B"},
    {"--beta", "0", "the factor of C"},
    {"--a_type", "", "the type of A, in place of --precision"},
    {"--b_type", "", "the type of B, which must be that of A"},
    {"--c_type", "", "the type of C, which must be that of D"},
    {"--d_type", "", "the type of D"},
    {"--compute_type", "", "f32_r, xf32_r, f64_r or i32_r"},
    {"-i --iters", "10", "timed runs"},
    {"-j --cold_iters", "2", "runs before those"},
    {"-v --verify --norm_check", "0", "check the result", FlagUse::honoured, FlagValue::optional},
    {"--initialization", "hpl", "hpl, trig_float, rand_int or zero"},
    {"--solution_index", "-1", "an instance's index or name"},
    {"--workspace", "", "the most bytes of workspace"},
    {"--any_stride", "0", "allow any batch stride", FlagUse::harmless, FlagValue::optional},
    {"--alphai", "0", "a complex alpha", FlagUse::default_only},
    {"--betai", "0", "a complex beta", FlagUse::default_only},
    {"--device", "0", "choosing a device by this flag", FlagUse::default_only}};

constexpr Flag rocblas_flags[] = {
    {"-f --function", "gemm", "gemm, gemm_batched or gemm_strided_batched, with or without _ex"},
    {"-r --precision", "f32_r", "f16_r, bf16_r, f32_r, f64_r, i8_r, h, s or d"},
    {"--algo", "0", "1 follows --solution_index"},
    {"--math_mode", "0", "1 multiplies f32 as xf32"},
    {"--flags", "0", "at most the hints 1 and 2, which have no effect"},
    {"--flush_batch_count", "1", "copies of the matrices to cycle through"},
    {"--flush_memory_size", "0", "the same, in bytes"},
    {"--atomics_allowed", "0", "allow results to vary", FlagUse::harmless, FlagValue::optional},
    {"--atomics_not_allowed", "0", "ask for repeatable results", FlagUse::harmless,
     FlagValue::optional}};

constexpr Flag hipblaslt_flags[] = {
    {"-f --function", "matmul", "matmul"},
    {"-r --precision", "f16_r", "f16_r, bf16_r, f32_r, f64_r, i8_r, f8_r or bf8_r"},
    {"--algo_method", "heuristic", "heuristic, all or index; index follows --solution_index"},
    {"--rotating", "0", "MiB of copies of the matrices to cycle through"},
    {"--splitk", "0", "the split-K factor; 0 leaves it to the library"},
    {"--bias_vector", "0", "add one value to each row of D", FlagUse::honoured,
     FlagValue::optional},
    {"--bias_type", "default", "the type of the bias, which must be that of D"},
    {"--activation_type", "none", "none, relu or gelu"},
    {"--requested_solution", "1", "how many instances to try", FlagUse::harmless},
    {"--print_kernel_info", "0", "name the instance", FlagUse::harmless, FlagValue::optional},
    {"--api_method", "c", "which interface to call", FlagUse::harmless},
    {"--scale_type", "", "the type of alpha and beta", FlagUse::harmless},
    {"--use_gpu_timer", "0", "time on the GPU", FlagUse::harmless, FlagValue::optional},
    {"--bias_source", "d", "which gradient gives the bias", FlagUse::harmless},
    {"--lde", "", "the leading dimension of E", FlagUse::harmless},
    {"--stride_e", "", "the batch stride of E", FlagUse::harmless},
    {"--aux_type", "", "the type of E", FlagUse::harmless},
    {"--scaleA", "0", "scaling A", FlagUse::default_only, FlagValue::optional},
    {"--scaleB", "0", "scaling B", FlagUse::default_only, FlagValue::optional},
    {"--scaleC", "0", "scaling C", FlagUse::default_only, FlagValue::optional},
    {"--scaleD", "0", "scaling D", FlagUse::default_only, FlagValue::optional},
    {"--scaleAlpha_vector", "0", "a vector of alphas", FlagUse::default_only, FlagValue::optional},
    {"--use_e", "0", "the second output E", FlagUse::default_only, FlagValue::optional},
    {"--gradient", "0", "gradient epilogues", FlagUse::default_only, FlagValue::optional},
    {"--grouped_gemm", "0", "groups in this form", FlagUse::default_only, FlagValue::optional},
    {"--batch_mode", "0", "batches of pointers", FlagUse::default_only},
    {"--flush", "0", "flushing the instruction cache", FlagUse::default_only, FlagValue::optional}};

std::vector<Flag> blas_flags(Program program) {
    const auto own = program == Program::rocblas_bench ? std::span<const Flag>(rocblas_flags)
                                                       : std::span<const Flag>(hipblaslt_flags);
    std::vector<Flag> table(std::begin(common_blas_flags), std::end(common_blas_flags));
    table.insert(table.end(), own.begin(), own.end());
    return table;
}

/// What the program and its `-f` say about the other flags.
struct BlasFunction {
    bool is_rocblas;
    std::string name;

    bool is_batched() const { return !is_rocblas || name.find("batched") != std::string::npos; }
    bool is_strided() const { return !is_rocblas || name.find("strided") != std::string::npos; }
    /// It has no D, and writes its result over C.
    bool is_in_place() const { return is_rocblas && !name.ends_with("_ex"); }
};

/// The flag that sets a matrix's type.
std::string_view type_flag(const Flags& flags, std::string_view own) {
    return flags.has(own) ? own : "--precision";
}

std::string blas_type(const Flags& flags, std::string_view own) {
    struct Spelling {
        const char* words;
        const char* type;
    };
    constexpr Spelling spellings[] = {{"f16_r h", "f16"},
                                      {"bf16_r", "bf16"},
                                      {"f32_r s c_f32_r", "f32"},
                                      {"xf32_r c_xf32_r", "tf32"},
                                      {"f64_r d c_f64_r", "f64"},
                                      {"i8_r", "i8"},
                                      {"i32_r c_i32_r", "i32"},
                                      {"f8_r f8_fnuz_r", "e4m3_fnuz"},
                                      {"bf8_r bf8_fnuz_r", "e5m2_fnuz"}};
    const std::string_view flag = type_flag(flags, own);
    const std::string word = flags.text(flag);
    for (const Spelling& spelling : spellings) {
        if (is_one_of(word, spelling.words)) return spelling.type;
    }
    flags.refuse(flag, is_one_of(word, "c z f16_c bf16_c f32_c f64_c")
                           ? "there is no support for complex numbers"
                           : "there is no support for that type");
}

ElementTypes blas_types(const Flags& flags, bool is_rocblas) {
    const std::string_view output_flag = flags.has("--d_type") ? "--d_type" : "--c_type";
    ElementTypes types{.input = blas_type(flags, "--a_type"),
                       .output = blas_type(flags, output_flag)};
    if (types.input == "i32") flags.refuse(type_flag(flags, "--a_type"), "only results can be i32");
    if (blas_type(flags, "--b_type") != types.input) {
        flags.refuse(type_flag(flags, "--b_type"),
                     "A is " + types.input + ", and there is no support for mixed input types");
    }
    if (types.output == "tf32") types.output = "f32";
    if (flags.has("--c_type") && flags.real("--beta") != 0 &&
        blas_type(flags, "--c_type") != types.output) {
        flags.refuse("--c_type", "C must have the type of D, " + types.output);
    }

    const std::string sums = types.input == "f64" ? "f64" : types.input == "i8" ? "i32" : "f32";
    const std::string asked =
        flags.has("--compute_type") ? blas_type(flags, "--compute_type") : sums;
    const bool allows_tf32 = asked == "tf32" || (is_rocblas && flags.is_on("--math_mode"));
    if ((asked == "tf32" ? "f32" : asked) != sums) {
        flags.refuse("--compute_type", "products of " + types.input + " are summed in " + sums);
    }
    if (allows_tf32 && types.input == "f32") types.input = "tf32";
    return types;
}

/// rocblas-bench starts each leading dimension at 128 and raises any that is too small.
Argument blas_leading(const Flags& flags, std::string_view flag, Long least, bool is_rocblas) {
    Argument leading = flags.has(flag)
                           ? flags.whole(flag)
                           : Argument{.name = std::string(flag), .value = is_rocblas ? 128 : 1};
    if (is_rocblas || !flags.has(flag)) leading.value = std::max(leading.value, least);
    return leading;
}

GemmShape blas_shape(const Flags& flags, const BlasFunction& function) {
    GemmShape shape{.m = flags.whole("-m", 0),
                    .n = flags.whole("-n", 0),
                    .k = flags.whole("-k", 0),
                    .batch = flags.whole("--batch_count", 0)};
    if (!function.is_batched() && shape.batch.value != 1) {
        flags.refuse("--batch_count", function.name + " takes no batch");
    }

    const auto matrix = [&](std::string_view leading, std::string_view stride, bool is_transposed,
                            const Argument& rows, const Argument& columns) {
        MatrixShape result{
            .order = blas_order(is_transposed),
            .leading = blas_leading(flags, leading, (is_transposed ? columns : rows).value,
                                    function.is_rocblas)};
        if (function.is_strided() && flags.has(stride)) result.batch_stride = flags.whole(stride);
        return result;
    };
    shape.a =
        matrix("--lda", "--stride_a", flags.choice("--transA", "N T C") > 0, shape.m, shape.k);
    shape.b =
        matrix("--ldb", "--stride_b", flags.choice("--transB", "N T C") > 0, shape.k, shape.n);
    const auto of_result = [&](std::string_view of_c, std::string_view of_d) {
        return function.is_in_place() || !flags.has(of_d) ? of_c : of_d;
    };
    shape.d = matrix(of_result("--ldc", "--ldd"), of_result("--stride_c", "--stride_d"),
                     /*is_transposed=*/false, shape.m, shape.n);

    if (flags.real("--beta") == 0) return shape;
    const MatrixShape c = matrix("--ldc", "--stride_c", /*is_transposed=*/false, shape.m, shape.n);
    if (flags.has("--ldc") && c.leading.value != shape.d.leading.value) {
        flags.refuse("--ldc", "C must be laid out like D");
    }
    if (function.is_strided() && shape.batch.value > 1 && flags.has("--stride_c") &&
        c.batch_stride.value != shape.d.batch_stride.value) {
        flags.refuse("--stride_c", "C must be laid out like D");
    }
    return shape;
}

RunSettings blas_settings(const Flags& flags) {
    constexpr Initialization initializations[] = {
        {.first = {-0.5, 0.5}, .second = {-0.5, 0.5}},
        {.first = {-1, 1}, .second = {-1, 1}},
        {.whole_numbers = true, .first = {-2, 2}, .second = {-2, 2}},
        {.whole_numbers = true}};
    // hipBLASLt's logs say --iters 0, so that is taken as 1.
    RunSettings settings{
        .verify = flags.is_on("-v"),
        .initialization =
            initializations[flags.choice("--initialization", "hpl trig_float rand_int zero")],
        .warm_up = flags.whole("-j", 0, int_max).value,
        .iterations = std::max<Long>(flags.whole("-i", 0, int_max).value, 1)};
    if (flags.has("--workspace")) settings.workspace_limit = flags.whole("--workspace", 0).value;
    return settings;
}

void apply_rocblas_flags(const Flags& flags, const GemmWorkload& gemm, RunSettings& settings) {
    // Bit 0 packs 8-bit integers in fours, and bit 1 only steers rocBLAS's choice of kernel.
    const Long bits = flags.whole("--flags", 0).value;
    if (bits > 3 || (bits % 2 == 1 && gemm.types.input == "i8")) {
        flags.refuse("--flags", "there is no support for what it asks");
    }
    if (flags.is_on("--algo")) choose_instance_or_plan(settings, flags, "--solution_index");
    const auto copies = static_cast<double>(flags.whole("--flush_batch_count", 0).value);
    const double rotating_bytes =
        std::max(copies > 1 ? copies * bytes(gemm) : 0,
                 static_cast<double>(flags.whole("--flush_memory_size", 0).value));
    constexpr double mebibyte = 1 << 20;
    settings.rotating_mebibytes =
        static_cast<Long>(std::min<double>((rotating_bytes + mebibyte - 1) / mebibyte, int_max));
}

void apply_hipblaslt_flags(const Flags& flags, GemmWorkload& gemm, RunSettings& settings) {
    gemm.has_bias = flags.is_on("--bias_vector");
    if (gemm.has_bias && !equal_ignoring_case(flags.text("--bias_type"), "default") &&
        blas_type(flags, "--bias_type") != gemm.types.output) {
        flags.refuse("--bias_type", "the bias must have the type of D, " + gemm.types.output);
    }
    constexpr Activation activations[] = {Activation::none, Activation::relu, Activation::gelu};
    gemm.activation = activations[flags.choice("--activation_type", "none relu gelu")];

    // Early versions took numbers for the three words.
    flags.choice("--algo_method", "heuristic all index 0 1 2");
    if (is_one_of(flags.text("--algo_method"), "index 2")) {
        choose_instance(settings, flags, "--solution_index");
    }
    settings.rotating_mebibytes = flags.whole("--rotating", 0, int_max).value;
    if (const Long factor = flags.whole("--splitk", 0, int_max).value; factor > 0) {
        settings.split_k = {factor};
    }
}

std::vector<OutputColumn> blas_columns(const Flags& flags, const GemmShape& shape,
                                       const GemmWorkload& gemm, const BlasFunction& function) {
    const bool is_rocblas = function.is_rocblas;
    std::vector<OutputColumn> columns;
    const auto add_text = [&](const std::string& name, const std::string& value) {
        columns.push_back({.name = name, .value = value});
    };
    const auto add = [&](const char* name, Long value) { add_text(name, std::to_string(value)); };
    const auto add_matrix = [&](const std::string& letter, const MatrixShape& given,
                                const GemmProblem::Matrix& resolved) {
        add_text("ld" + letter, std::to_string(given.leading.value));
        if (function.is_strided()) {
            add_text("stride_" + letter, std::to_string(resolved.batch_stride));
        }
    };

    add_text("transA", shape.a.order == blas_order(true) ? "T" : "N");
    add_text("transB", shape.b.order == blas_order(true) ? "T" : "N");
    if (!is_rocblas) {
        add("grouped_gemm", 0);
        add("batch_count", shape.batch.value);
    }
    add(is_rocblas ? "M" : "m", shape.m.value);
    add(is_rocblas ? "N" : "n", shape.n.value);
    add(is_rocblas ? "K" : "k", shape.k.value);
    add_text("alpha", real_text(gemm.alpha));
    // The workload's operands are exchanged.
    add_matrix("a", shape.a, gemm.problem.b(gemm.b_order));
    add_text("beta", real_text(gemm.beta));
    add_matrix("b", shape.b, gemm.problem.a(gemm.a_order));
    const GemmProblem::Matrix d = gemm.problem.d(MatrixOrder::row_major);
    add_matrix("c", shape.d, d);
    if (!function.is_in_place()) add_matrix("d", shape.d, d);
    if (!is_rocblas) {
        add_text("activation_type", lower_case(flags.text("--activation_type")));
        add("bias_vector", gemm.has_bias ? 1 : 0);
    } else if (function.name != "gemm") {
        add("batch_count", shape.batch.value);
    }
    return columns;
}

}  // namespace

Request parse_blas_bench(Program program, std::span<const std::string> words) {
    const bool is_rocblas = program == Program::rocblas_bench;
    const std::vector<Flag> table = blas_flags(program);
    const Flags flags(table, words);
    flags.choice("-f", is_rocblas ? "gemm gemm_ex gemm_batched gemm_batched_ex "
                                    "gemm_strided_batched gemm_strided_batched_ex"
                                  : "matmul");
    const BlasFunction function{.is_rocblas = is_rocblas, .name = lower_case(flags.text("-f"))};

    const GemmShape shape = blas_shape(flags, function);
    GemmWorkload gemm = gemm_workload(shape, blas_types(flags, is_rocblas));
    gemm.alpha = flags.real("--alpha");
    gemm.beta = flags.real("--beta");
    RunSettings settings = blas_settings(flags);
    if (is_rocblas) {
        apply_rocblas_flags(flags, gemm, settings);
    } else {
        apply_hipblaslt_flags(flags, gemm, settings);
    }
    return {.workload = gemm,
            .settings = settings,
            .dialect = {.program = program,
                        .operation = function.name,
                        .columns = blas_columns(flags, shape, gemm, function)}};
}

std::string blas_bench_usage(Program program) {
    return std::string("Usage: ") +
           (program == Program::rocblas_bench ? "rocblas-bench" : "hipblaslt-bench") +
           " [FLAG VALUE]...\nD = alpha * op(A) * op(B) + beta * C, all column-major.\n" +
           explain_flags(blas_flags(program));
}

}  // namespace wavetile::profiler
