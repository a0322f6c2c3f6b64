// MIOpenDriver's convolution command lines.
#include "workload/miopen_driver.hpp"

#include <algorithm>

#include "host/failure.hpp"
#include "wavetile/core/math.hpp"
#include "workload/conv_shape.hpp"
#include "workload/flags.hpp"

namespace wavetile::profiler {
namespace {

constexpr Flag miopen_flags[] = {
    {"-n --batchsize", "100", "images"},
    {"-c --in_channels", "3", "input channels of all groups"},
    {"-k --out_channels", "32", "output channels of all groups"},
    {"-g --group_count", "1", "groups"},
    {"-_ --spatial_dim", "2", "2 or 3; depths count only with 3"},
    {"-! --in_d", "32", "input depth"},
    {"-H --in_h", "32", "input height"},
    {"-W --in_w", "32", "input width"},
    {"-@ --fil_d", "3", "filter depth"},
    {"-y --fil_h", "3", "filter height"},
    {"-x --fil_w", "3", "filter width"},
    {"-# --conv_stride_d", "1", "stride in depth"},
    {"-u --conv_stride_h", "1", "stride in height"},
    {"-v --conv_stride_w", "1", "stride in width"},
    {"-$ --pad_d", "0", "padding at both ends of the depth"},
    {"-p --pad_h", "0", "padding at both ends of the height"},
    {"-q --pad_w", "0", "padding at both ends of the width"},
    {"-^ --dilation_d", "1", "dilation in depth"},
    {"-l --dilation_h", "1", "dilation in height"},
    {"-j --dilation_w", "1", "dilation in width"},
    {"-% --trans_output_pad_d", "0", "added to a transposed output's depth"},
    {"-Y --trans_output_pad_h", "0", "added to a transposed output's height"},
    {"-X --trans_output_pad_w", "0", "added to a transposed output's width"},
    {"-F --forw", "0", "the sum of 1 forward, 2 backward data, 4 backward weight; 0 is all"},
    {"-m --mode", "conv", "conv or trans"},
    {"-z --pad_mode", "default", "default, same or valid"},
    {"-I --in_layout", "", "NCHW (the default), NHWC or CHWN; in 3-D, NCDHW or NDHWC"},
    {"-f --fil_layout", "", "the same, for the filter"},
    {"-O --out_layout", "", "the same, for the output"},
    {"-i --iter", "10", "timed runs"},
    {"-V --verify", "1", "check the result"},
    {"-t --time", "0", "print times"},
    {"-S --solution", "-1", "an instance's index or name; 0 does not search; below 0 searches"},
    {"-s --search", "0", "exhaustive search", FlagUse::harmless},
    {"-P --printconv", "1", "print the dimensions", FlagUse::harmless},
    {"-C --verification_cache", "", "keep reference results", FlagUse::harmless},
    {"-G --gpualloc", "0", "fill buffers on the GPU", FlagUse::harmless},
    {"-b --bias", "0", "a bias", FlagUse::default_only},
    {"-w --wall", "0", "wall-clock times", FlagUse::default_only},
    {"-r --pad_val", "0", "padding with another value", FlagUse::default_only},
    {"-o --dump_output", "0", "writing tensors to files", FlagUse::default_only},
    {"-d --in_data", "", "reading the input from a file", FlagUse::default_only},
    {"-e --weights", "", "reading the filter from a file", FlagUse::default_only},
    {"-a --in_bias", "", "reading a bias from a file", FlagUse::default_only},
    {"-D --dout_data", "", "reading a gradient from a file", FlagUse::default_only},
    {"-Z --tensor_vect", "0", "vectorised layouts", FlagUse::default_only},
    {"-L --vector_length", "1", "vectorised layouts", FlagUse::default_only},
    {"-U --in_cast_type", "-1", "casting the input", FlagUse::default_only},
    {"-R --wei_cast_type", "-1", "casting the filter", FlagUse::default_only},
    {"-T --out_cast_type", "-1", "casting the output", FlagUse::default_only}};

ElementTypes miopen_types(const std::string& base) {
    constexpr const char* inputs[] = {"f32", "f16", "bf16", "i8", "e4m3_fnuz", "e5m2_fnuz"};
    const std::string input = inputs[chosen("the base", base, miopen_bases)];
    return {.input = input, .output = input == "i8" ? "i32" : input};
}

TensorLayout miopen_layout(const Flags& flags, std::string_view flag, Long rank) {
    if (flags.text(flag).empty()) return TensorLayout::channels_first;
    constexpr TensorLayout layouts[] = {TensorLayout::channels_first, TensorLayout::channels_last,
                                        TensorLayout::batch_last};
    return layouts[flags.choice(flag, rank == 2 ? "NCHW NHWC CHWN" : "NCDHW NDHWC")];
}

void apply_pad_mode(const Flags& flags, ConvShape& shape) {
    enum class PadMode { given, same, valid };
    const auto mode = static_cast<PadMode>(flags.choice("-z", "default same valid"));
    bool is_dilated = false, is_pointwise = true;
    for (const ConvAxis& axis : shape.axes) {
        is_dilated = is_dilated || axis.dilation.value != 1;
        is_pointwise = is_pointwise && axis.filter.value == 1;
    }
    // MIOpenDriver keeps the given padding in these cases too.
    if (mode == PadMode::given || shape.is_transposed || (is_dilated && !is_pointwise)) return;
    for (ConvAxis& axis : shape.axes) {
        const Long remainder = axis.input.value % axis.stride.value;
        const Long overhang = axis.filter.value - (remainder == 0 ? axis.stride.value : remainder);
        axis.pad_before.value = mode == PadMode::same ? std::max<Long>(overhang, 0) / 2 : 0;
        axis.pad_after.value = axis.pad_before.value;
    }
}

ConvShape miopen_shape(const Flags& flags, bool is_logged) {
    const Long rank = flags.whole("--spatial_dim", 2, 3).value;
    ConvShape shape{.batch = flags.whole("-n"),
                    .in_channels = flags.whole("-c"),
                    .out_channels = flags.whole("-k", 0, int_max),
                    .groups = flags.whole("-g", -int_max, int_max),
                    .input_layout = miopen_layout(flags, "-I", rank),
                    .filter_layout = miopen_layout(flags, "-f", rank),
                    .output_layout = miopen_layout(flags, "-O", rank),
                    .is_transposed = flags.choice("-m", "conv trans") == 1};
    shape.groups.value = std::max<Long>(shape.groups.value, 1);
    // MIOpen logs a transposed convolution's -k for one group, but its driver takes the total.
    if (is_logged && shape.is_transposed) shape.out_channels.value *= shape.groups.value;

    // Real 2-D lines hold nonsense in the depth flags, so those are not even read.
    for (const char letter : std::string_view("dhw").substr(3 - rank)) {
        const auto number = [&](const std::string& flag, Long least) {
            return flags.whole(flag + letter, least);
        };
        shape.axes.push_back({.input = number("--in_", 0),
                              .filter = number("--fil_", 1),
                              .stride = number("--conv_stride_", 1),
                              .dilation = number("--dilation_", 1),
                              .pad_before = number("--pad_", 0),
                              .pad_after = number("--pad_", 0),
                              .output_padding = number("--trans_output_pad_", 0)});
    }
    apply_pad_mode(flags, shape);
    return shape;
}

RunSettings miopen_settings(const Flags& flags) {
    RunSettings settings{.verify = flags.is_on("-V"),
                         .time = flags.is_on("-t"),
                         .iterations = flags.whole("-i", 1, int_max).value};
    choose_instance_or_plan(settings, flags, "-S");
    return settings;
}

std::vector<OutputColumn> statistics_columns(const ConvShape& shape, ConvDirection direction,
                                             const ConvWorkload& conv) {
    constexpr const char* prefixes[] = {"fwd-conv", "bwdd-conv", "bwdw-conv"};
    std::string name = prefixes[static_cast<int>(direction)];
    for (const ConvAxis& axis : shape.axes) name += std::to_string(axis.filter.value) + "x";
    name.back() = 'u';
    name += std::to_string(shape.axes.front().stride.value);

    std::vector<OutputColumn> columns = {{.name = "name", .value = name}};
    const auto add = [&](const char* column, Long value) {
        columns.push_back({.name = column, .value = std::to_string(value)});
    };
    const std::vector<Long> outputs = std::visit(
        [&](const auto& problem) {
            const auto lengths = shape.is_transposed ? problem.input : problem.output();
            return std::vector<Long>(lengths.begin(), lengths.end());
        },
        conv.problem);
    const std::size_t height = shape.axes.size() - 2, width = height + 1;
    add("n", shape.batch.value);
    add("c", shape.in_channels.value);
    if (height > 0) add("do", outputs[0]);
    add("ho", outputs[height]);
    add("wo", outputs[width]);
    if (height > 0) add("z", shape.axes[0].filter.value);
    // The forward line has the filter's height under x.
    const bool is_forward = direction == ConvDirection::forward;
    add("x", shape.axes[is_forward ? height : width].filter.value);
    add("y", shape.axes[is_forward ? width : height].filter.value);
    add("k", shape.out_channels.value);
    return columns;
}

}  // namespace

std::vector<Request> parse_miopen_driver(const std::string& base,
                                         std::span<const std::string> words, bool is_logged) {
    const Flags flags(miopen_flags, words);
    // Defaults would otherwise fill in what a killed program never wrote.
    if (is_logged && !flags.has("-F")) throw Failure("the logged command is cut short before -F");
    const ConvShape shape = miopen_shape(flags, is_logged);
    const RunSettings settings = miopen_settings(flags);
    const Long mask = flags.whole("-F", 0, 7).value;

    std::vector<Request> requests;
    for (const ConvDirection direction :
         {ConvDirection::forward, ConvDirection::backward_data, ConvDirection::backward_weight}) {
        if (mask != 0 && (mask >> static_cast<int>(direction)) % 2 == 0) continue;
        const ConvWorkload conv = conv_workload(shape, direction, miopen_types(base));
        requests.push_back({.workload = conv,
                            .settings = settings,
                            .dialect = {.program = Program::miopen_driver,
                                        .operation = base,
                                        .direction = direction,
                                        .columns = statistics_columns(shape, direction, conv)}});
    }
    return requests;
}

std::string miopen_driver_usage(const std::string& base) {
    return "Usage: " + base + " [FLAG VALUE]...\nA convolution of " + miopen_types(base).input +
           " tensors.\n" + explain_flags(miopen_flags);
}

}  // namespace wavetile::profiler
