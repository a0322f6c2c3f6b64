#include "tool/instantiation.hpp"

#include <fmt/format.h>

namespace wavetile::profiler {

namespace {

std::string tiling_text(const Tiling& tiling) {
    std::string text = fmt::format(
        "wavetile::Tiling{{.m = {}, .n = {}, .k = {}, .main_loop = wavetile::MainLoop::{}",
        tiling.m, tiling.n, tiling.k,
        wavetile::detail::main_loop_names[static_cast<int>(tiling.main_loop)]);
    if (tiling.multiply == Multiply::fma) text += ", .multiply = wavetile::Multiply::fma";
    if (tiling.loads == Loads::narrow) text += ", .loads = wavetile::Loads::narrow";
    if (tiling.swap_operands) text += ", .swap_operands = true";
    if (tiling.repacks_output) text += ", .repacks_output = true";
    for (const auto& [name, value] :
         {std::pair("waves_m", tiling.waves_m), std::pair("waves_n", tiling.waves_n),
          std::pair("stages", tiling.stages), std::pair("cluster", tiling.cluster),
          std::pair("depth_parts", tiling.depth_parts),
          std::pair("blocks_per_unit", tiling.blocks_per_unit),
          std::pair("wave_rows", tiling.wave_rows), std::pair("taps_down", tiling.taps_down),
          std::pair("taps_across", tiling.taps_across), std::pair("stride", tiling.stride)}) {
        if (value > 0) text += fmt::format(", .{} = {}", name, value);
    }
    return text + '}';
}

std::string types_text(const ElementTypes& types) {
    return fmt::format("wavetile::Types<wavetile::{}, wavetile::{}>", types.input, types.output);
}

std::string matrix_arguments(const auto& gemm) {
    const auto layout = [](MatrixOrder order) {
        return order == MatrixOrder::row_major ? "RowMajor" : "ColumnMajor";
    };
    return fmt::format("<{}, wavetile::{}, wavetile::{}, wavetile::RowMajor",
                       types_text(gemm.types), layout(gemm.a_order), layout(gemm.b_order));
}

/// Up to the `Tiling`.
std::string operation_text(const GemmWorkload& gemm) { return "Gemm" + matrix_arguments(gemm); }
std::string operation_text(const GroupedGemmWorkload& gemm) {
    return "GroupedGemm" + matrix_arguments(gemm);
}
std::string operation_text(const ConvWorkload& conv) {
    return fmt::format(
        "Conv{}<{}, wavetile::{}",
        conv.direction == ConvDirection::forward         ? "Forward"
        : conv.direction == ConvDirection::backward_data ? "BackwardData"
                                                         : "BackwardWeight",
        types_text(conv.types),
        conv.order == ChannelOrder::channels_last ? "ChannelsLast" : "ChannelsFirst");
}

}  // namespace

std::string instantiation_of(const Workload& workload, const Solution& solution) {
    std::string text =
        fmt::format("using Best = wavetile::{}, {}>;",
                    std::visit([](const auto& one) { return operation_text(one); }, workload),
                    tiling_text(solution.tiling));
    if (std::holds_alternative<GroupedGemmWorkload>(workload)) return text;
    const char* split = solution.split == Split::none       ? "none"
                        : solution.split == Split::split_k  ? "split_k"
                        : solution.split == Split::stream_k ? "stream_k"
                                                            : "automatic";
    return text +
           fmt::format(
               " constexpr wavetile::PlanOptions best_options{{.split = wavetile::Split::{}{}}};",
               split, solution.parts > 0 ? fmt::format(", .parts = {}", solution.parts) : "");
}

}  // namespace wavetile::profiler
