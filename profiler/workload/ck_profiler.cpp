// ckProfiler's command lines.
#include "workload/ck_profiler.hpp"

#include <algorithm>

#include "host/failure.hpp"
#include "workload/conv_shape.hpp"
#include "workload/flags.hpp"
#include "workload/gemm_shape.hpp"

namespace wavetile::profiler {
namespace {

/// What one value of `dtype` stands for. With no `output`, `input` describes types that are
/// refused.
struct CkTypes {
    const char* input;
    const char* output = nullptr;
};

struct CkConvLayout {
    const char* name;
    TensorLayout images;
    TensorLayout filter;

    bool has_group_outermost() const { return name[0] == 'G'; }
};

struct CkOperation {
    /// The arguments that are always there. A convolution's are followed by its shape.
    std::string required;
    /// The lists of arguments that may follow them.
    std::vector<std::string> endings = {""};
    /// By `dtype`.
    std::vector<CkTypes> types;
    /// Tried when KBatch or SplitK is not positive.
    std::vector<Long> split_factors;
    /// By `init`. The last stands for all higher values too.
    std::vector<Initialization> initializations;
    Long warm_up = 1;
    Long iterations = 10;
    /// By `layout`. Only convolutions have these.
    std::vector<CkConvLayout> layouts;
    ConvDirection direction = ConvDirection::forward;

    bool is_convolution() const { return !layouts.empty(); }
};

constexpr Initialization ck_integers(double low, double high) {
    return {.whole_numbers = true, .first = {low, high}, .second = {low, high}};
}

// ckProfiler's 8-bit floats are gfx942's.
constexpr const char* ck_fp8 = "e4m3_fnuz";
constexpr const char* ck_bf8 = "e5m2_fnuz";
constexpr Initialization ck_reals{.first = {0, 1}, .second = {-0.5, 0.5}};

CkOperation ck_gemm_operation(const std::string& name) {
    CkOperation operation{
        .required = "dtype layout verify init log time M N K StrideA StrideB StrideC",
        .types = {{"f32", "f32"}, {"f16", "f16"}, {"bf16", "bf16"}, {"i8", "i8"}},
        .initializations = {ck_integers(0, 0), ck_integers(-5, 4), ck_reals}};
    std::vector<CkTypes>& types = operation.types;
    if (name == "gemm") {
        operation.endings = {"", "warmup iters"};
        types.push_back({ck_fp8, ck_fp8});
        operation.initializations = {
            ck_integers(1, 1), ck_integers(-5, 5), {.first = {-1, 1}, .second = {-1, 1}}};
        return operation;
    }
    if (name == "batched_gemm") {
        operation.required += " BatchStrideA BatchStrideB BatchStrideC BatchCount";
        operation.warm_up = 5;
        operation.iterations = 50;
        return operation;
    }
    types.insert(types.end(), {{"fp8 times fp16"}, {"fp16 times fp8"}});
    if (name == "grouped_gemm") {
        operation.required =
            "dtype layout verify init log time Ms Ns Ks StrideAs StrideBs StrideCs";
        operation.endings = {"", "KBatch", "KBatch warmup iters"};
        operation.split_factors = {1};
        return operation;
    }
    operation.required += " KBatch";
    types.push_back({"fp16 computed in fp8"});
    operation.initializations[1] = ck_integers(-1, 1);
    if (name == "gemm_splitk") {
        operation.endings = {"", "warmup iters"};
        operation.split_factors = {1, 2, 4, 8, 12, 16, 19, 20, 32, 38};
        return operation;
    }
    operation.endings = {"", "warmup iters rotating_MiB"};
    operation.split_factors = {1, 2, 4, 8, 16, 19, 32, 38};
    types.insert(types.end(), {{ck_fp8, "bf16"}, {"fp16 times int4"}, {"bf16 times int4"}});
    return operation;
}

CkOperation ck_conv_operation(const std::string& name) {
    constexpr TensorLayout first = TensorLayout::channels_first, last = TensorLayout::channels_last;
    CkOperation operation{.required = "dtype layout verify init log time",
                          .types = {{"f32", "f32"}, {"f16", "f16"}, {"bf16", "bf16"}},
                          .split_factors = {1, 2, 4, 8, 16, 32, 64, 128},
                          .initializations = {ck_integers(0, 0), ck_integers(-5, 4), ck_reals},
                          .warm_up = 5,
                          .iterations = 50,
                          .layouts = {{"GNHWC GKYXC GNHWK", last, last},
                                      {"NHWGC GKYXC NHWGK", last, last},
                                      {"NGCHW GKYXC NGKHW", first, last},
                                      {"NGCHW GKCYX NGKHW", first, first}}};
    std::vector<CkTypes>& types = operation.types;
    if (name == "grouped_conv_fwd") {
        operation.required = "dtype layout index verify init log time";
        types.insert(types.end(), {{"i8", "i8"},
                                   {ck_fp8, ck_fp8},
                                   {ck_bf8, ck_fp8},
                                   {"fp8 times bf8"},
                                   {"bf8 times fp8"},
                                   {"tf32", "f32"}});
    } else if (name == "grouped_conv_bwd_data") {
        operation.direction = ConvDirection::backward_data;
        operation.endings = {"", "SplitK"};
        types.push_back({"tf32", "f32"});
        operation.initializations.push_back(ck_integers(1, 1));
    } else {
        operation.direction = ConvDirection::backward_weight;
        operation.endings = {"SplitK"};
        types.back().output = "f32";
        types.insert(
            types.end(),
            {{"fp16 computed as bf8 times fp8"}, {"i8", "i8"}, {"bf16", "bf16"}, {"tf32", "f32"}});
        operation.layouts.insert(operation.layouts.begin(), {"GNCHW GKCYX GNKHW", first, first});
    }
    return operation;
}

CkOperation ck_operation(const std::string& name) {
    return name.starts_with("grouped_conv") ? ck_conv_operation(name) : ck_gemm_operation(name);
}

struct CkAxisNames {
    const char* filter;
    const char* input;
    const char* stride;
    const char* dilation;
    const char* pad_before;
    const char* pad_after;
};

std::span<const CkAxisNames> ck_axes(int rank) {
    static constexpr CkAxisNames depth_height_width[] = {
        {"Z", "Di", "Sz", "Dz", "LeftPz", "RightPz"},
        {"Y", "Hi", "Sy", "Dy", "LeftPy", "RightPy"},
        {"X", "Wi", "Sx", "Dx", "LeftPx", "RightPx"}};
    return std::span(depth_height_width).last(rank);
}

std::string ck_shape_names(int rank) {
    std::string names = " ndim G N K C";
    for (const auto field :
         {&CkAxisNames::filter, &CkAxisNames::input, &CkAxisNames::stride, &CkAxisNames::dilation,
          &CkAxisNames::pad_before, &CkAxisNames::pad_after}) {
        for (const CkAxisNames& axis : ck_axes(rank)) names += std::string(" ") + axis.*field;
    }
    return names;
}

/// Every list of arguments that the operation takes, as their names. No two have the same length.
std::vector<std::string> ck_forms(const CkOperation& operation) {
    std::vector<std::string> beginnings = {operation.required};
    if (operation.is_convolution()) {
        beginnings.clear();
        for (int rank = 1; rank <= 3; ++rank) {
            // Older scripts lack the forward operation's `index`.
            if (operation.direction == ConvDirection::forward) {
                beginnings.push_back("dtype layout verify init log time" + ck_shape_names(rank));
            }
            beginnings.push_back(operation.required + ck_shape_names(rank));
        }
    }
    std::vector<std::string> forms;
    for (const std::string& beginning : beginnings) {
        for (const std::string& ending : operation.endings) {
            forms.push_back(beginning);
            if (!ending.empty()) forms.back() += " " + ending;
        }
    }
    return forms;
}

/// Positional arguments, under the names of the form that their count picks.
class CkArguments {
public:
    CkArguments(const std::string& name, const CkOperation& operation,
                std::span<const std::string> words)
        : words_(words) {
        const std::vector<std::string> forms = ck_forms(operation);
        std::string counts;
        for (const std::string& form : forms) {
            names_ = split(form, ' ');
            if (names_.size() == words.size()) return;
            if (!counts.empty()) counts += &form == &forms.back() ? " or " : ", ";
            counts += std::to_string(names_.size());
        }
        throw Failure(name + " takes " + counts + " arguments, not " +
                      std::to_string(words.size()) + "; --help lists them");
    }

    bool has(const std::string& name) const { return position(name) < names_.size(); }
    const std::string& text(const std::string& name) const { return words_[position(name)]; }
    Argument whole(const std::string& name, Long least = -largest_argument,
                   Long most = largest_argument) const {
        return whole_number(name, text(name), least, most);
    }
    bool is_on(const std::string& name) const { return whole(name, 0, 1).value == 1; }
    template <class T>
    const T& pick(const std::string& name, const std::vector<T>& choices) const {
        return choices[whole(name, 0, static_cast<Long>(choices.size()) - 1).value];
    }

private:
    std::size_t position(const std::string& name) const {
        return std::find(names_.begin(), names_.end(), name) - names_.begin();
    }

    std::span<const std::string> words_;
    std::vector<std::string> names_;
};

ElementTypes ck_types(const CkArguments& arguments, const CkOperation& operation) {
    const CkTypes& types = arguments.pick("dtype", operation.types);
    if (types.output == nullptr) {
        throw Failure("dtype is " + arguments.text("dtype") + ", but there is no support for " +
                      types.input);
    }
    return {.input = types.input, .output = types.output};
}

Argument ck_stride(Argument stride) {
    if (stride.value < 0) stride.value = packed_stride;
    return stride;
}

/// `number` gives the argument of a name such as M or StrideA.
GemmShape ck_gemm_shape(const CkArguments& arguments, const auto& number) {
    const Long layout = arguments.whole("layout", 0, 3).value;
    const auto matrix = [&](const char* stride, bool by_columns) {
        return MatrixShape{.order = by_columns ? MatrixOrder::column_major : MatrixOrder::row_major,
                           .leading = ck_stride(number(stride))};
    };
    return {.m = number("M"),
            .n = number("N"),
            .k = number("K"),
            .a = matrix("StrideA", layout >= 2),
            .b = matrix("StrideB", layout % 2 == 1),
            .d = matrix("StrideC", false)};
}

GemmWorkload ck_gemm(const CkArguments& arguments, const ElementTypes& types) {
    GemmShape shape =
        ck_gemm_shape(arguments, [&](const char* name) { return arguments.whole(name); });
    if (arguments.has("BatchCount")) {
        shape.batch = arguments.whole("BatchCount");
        shape.a.batch_stride = ck_stride(arguments.whole("BatchStrideA"));
        shape.b.batch_stride = ck_stride(arguments.whole("BatchStrideB"));
        shape.d.batch_stride = ck_stride(arguments.whole("BatchStrideC"));
    }
    return gemm_workload(shape, types);
}

GroupedGemmWorkload ck_grouped_gemm(const CkArguments& arguments, const ElementTypes& types) {
    constexpr std::string_view names[] = {"M", "N", "K", "StrideA", "StrideB", "StrideC"};
    std::vector<std::vector<std::string>> lists;
    for (const std::string_view name : names) {
        const std::string plural = std::string(name) + "s";
        lists.push_back(split(arguments.text(plural), ','));
        if (lists.back().size() != lists.front().size()) {
            throw Failure(plural + " is a list of " + std::to_string(lists.back().size()) +
                          ", but Ms is a list of " + std::to_string(lists.front().size()));
        }
    }
    GroupedGemmWorkload group{.types = types};
    for (std::size_t index = 0; index < lists.front().size(); ++index) {
        const auto number = [&](const std::string& name) {
            const auto list = std::find(std::begin(names), std::end(names), name) - names;
            return whole_number(name + "s[" + std::to_string(index) + "]", lists[list][index]);
        };
        const GemmWorkload gemm = gemm_workload(ck_gemm_shape(arguments, number), types);
        group.problems.push_back(gemm.problem);
        group.a_order = gemm.a_order;
        group.b_order = gemm.b_order;
    }
    return group;
}

ConvWorkload ck_conv(const CkArguments& arguments, const CkOperation& operation,
                     const ElementTypes& types) {
    const int rank = arguments.has("Z") ? 3 : arguments.has("Y") ? 2 : 1;
    if (const Long given = arguments.whole("ndim").value; given != rank) {
        throw Failure("ndim is " + std::to_string(given) +
                      ", but the number of arguments is that for " + std::to_string(rank));
    }
    // The library picks the width of its indices for itself.
    if (arguments.has("index")) arguments.whole("index", 0, 1);

    const CkConvLayout& layout = arguments.pick("layout", operation.layouts);
    const Long all_groups = arguments.whole("G", 1, int_max).value;
    const Long groups = layout.has_group_outermost() ? 1 : all_groups;
    const auto total = [&](const char* name) {
        return Argument{.name = groups == 1 ? name : std::string("G*") + name,
                        .value = groups * arguments.whole(name, 0, int_max).value};
    };
    ConvShape shape{.batch = arguments.whole("N"),
                    .in_channels = total("C"),
                    .out_channels = total("K"),
                    .groups = {.name = "G", .value = groups},
                    .input_layout = layout.images,
                    .filter_layout = layout.filter,
                    .output_layout = layout.images};
    for (const CkAxisNames& axis : ck_axes(rank)) {
        shape.axes.push_back({.input = arguments.whole(axis.input),
                              .filter = arguments.whole(axis.filter),
                              .stride = arguments.whole(axis.stride),
                              .dilation = arguments.whole(axis.dilation),
                              .pad_before = arguments.whole(axis.pad_before),
                              .pad_after = arguments.whole(axis.pad_after)});
    }
    ConvWorkload conv = conv_workload(shape, operation.direction, types);
    conv.repeats = all_groups / groups;
    return conv;
}

RunSettings ck_settings(const CkArguments& arguments, const CkOperation& operation) {
    const std::size_t method = arguments.whole("init", 0).value;
    const std::vector<Initialization>& methods = operation.initializations;
    RunSettings settings{.verify = arguments.is_on("verify"),
                         .initialization = methods[std::min(method, methods.size() - 1)],
                         .print_tensors = arguments.is_on("log"),
                         .time = arguments.is_on("time"),
                         .warm_up = operation.warm_up,
                         .iterations = operation.iterations};
    if (arguments.has("iters")) {
        settings.warm_up = arguments.whole("warmup", 0, int_max).value;
        settings.iterations = arguments.whole("iters", 1, int_max).value;
    }
    if (arguments.has("rotating_MiB")) {
        settings.rotating_mebibytes = arguments.whole("rotating_MiB", 0, int_max).value;
    }
    for (const char* name : {"KBatch", "SplitK"}) {
        if (!arguments.has(name)) continue;
        const Long factor = arguments.whole(name, -int_max, int_max).value;
        settings.split_k = factor > 0 ? std::vector{factor} : operation.split_factors;
    }
    return settings;
}

/// The profiler takes the first two off its own command line, so they come here only from files.
constexpr Flag ck_flags[] = {
    {"--instance", "", ""},
    {"--list-instances", "0", "", FlagUse::honoured, FlagValue::optional},
    {"--instances", "0", "listing without a problem; give one and --list-instances",
     FlagUse::default_only, FlagValue::optional}};

}  // namespace

Request parse_ck_profiler(const std::string& operation, std::span<const std::string> words) {
    std::vector<std::string> positional, flag_words;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const bool is_value = i > 0 && equal_ignoring_case(words[i - 1], "--instance");
        (is_flag(words[i]) || is_value ? flag_words : positional).push_back(words[i]);
    }
    const Flags flags(ck_flags, flag_words);
    const CkOperation facts = ck_operation(operation);
    const CkArguments arguments(operation, facts, positional);
    const ElementTypes types = ck_types(arguments, facts);

    Request request{.dialect = {.program = Program::ck_profiler,
                                .operation = operation,
                                .direction = facts.direction}};
    if (facts.is_convolution()) {
        request.workload = ck_conv(arguments, facts, types);
    } else if (arguments.has("Ms")) {
        request.workload = ck_grouped_gemm(arguments, types);
    } else {
        request.workload = ck_gemm(arguments, types);
    }
    check_valid(request.workload);

    request.settings = ck_settings(arguments, facts);
    if (flags.has("--instance")) choose_instance(request.settings, flags, "--instance");
    return request;
}

std::string ck_profiler_usage(const std::string& operation) {
    const CkOperation facts = ck_operation(operation);
    std::string text;
    for (const std::string& ending : facts.endings) {
        text += (text.empty() ? "Usage: " : "       ") + operation;
        text += " " + facts.required + (facts.is_convolution() ? " SHAPE" : "");
        text += (ending.empty() ? "" : " ") + ending + "\n";
    }
    text += "dtype:\n";
    for (std::size_t number = 0; number < facts.types.size(); ++number) {
        const CkTypes& types = facts.types[number];
        if (types.output == nullptr) continue;
        text += "  " + std::to_string(number) + ": " + types.input + " to " + types.output + "\n";
    }
    text += "layout:\n";
    for (std::size_t number = 0; number < facts.layouts.size(); ++number) {
        text += "  " + std::to_string(number) + ": " + facts.layouts[number].name + "\n";
    }
    if (facts.is_convolution()) {
        text += "SHAPE:" + ck_shape_names(2) +
                "\n  That is for ndim 2. With 1 or 3, each pair has that many numbers.\n"
                "  K and C are per group.\n";
    } else {
        text +=
            "  0: A[M,K] B[K,N]\n  1: A[M,K] B[N,K]\n  2: A[K,M] B[K,N]\n  3: A[K,M] B[N,K]\n"
            "Strides count elements, and a negative one means packed.\n";
    }
    const bool is_grouped = operation == "grouped_gemm";
    if (is_grouped) text += "Ms to StrideCs are lists, such as 256,512. KBatch is at most 1.\n";
    if (operation == "grouped_conv_fwd") text += "index is 0 or 1, and may be left out.\n";
    for (const char* name : {"KBatch", "SplitK"}) {
        if (is_grouped || text.find(name) == std::string::npos) continue;
        text += std::string(name) + " is the split-K factor. Zero or less tries several.\n";
    }
    return text +
           "verify, log (print the tensors) and time are 0 or 1.\n"
           "init is 0 (a constant), 1 (integers) or 2 (reals).\n"
           "--list-instances names the instances that can take the problem.\n"
           "--instance INDEX|NAME runs one of them.\n";
}

}  // namespace wavetile::profiler
