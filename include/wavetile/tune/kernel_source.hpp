// The source of the kernels that a task compiles while the program runs.
#pragma once

#include <string>

#include "wavetile/kernel/instance_fields.hpp"
#include "wavetile/runtime/online/compiler.hpp"
#include "wavetile/tune/task.hpp"

namespace wavetile::detail {

/// A kernel to compile, and how it is launched.
struct KernelOrder {
    online::KernelSource source;
    KernelEntry entry;
};

inline std::string spelled(MatrixOrder order) {
    return order == MatrixOrder::row_major ? "wavetile::MatrixOrder::row_major"
                                           : "wavetile::MatrixOrder::column_major";
}

inline std::string spelled_extras(const OperationRecord& operation) {
    return "wavetile::detail::Extras<" + operation.epilogue.type +
           ", wavetile::" + kind_of(operation.input).sum + ", wavetile::" + operation.output.name +
           ">";
}

/// The compiler checks what the host believes of the launch.
inline KernelOrder order_of(const std::string& header, const EpilogueText& epilogue,
                            const std::string& kernel, const KernelEntry& entry) {
    std::string text =
        "#include \"wavetile/arch/entry.hpp\"\n#include \"wavetile/kernel/" + header + ".hpp\"\n";
    if (epilogue.type != "wavetile::Identity" || !epilogue.source.empty()) {
        text +=
            "#include \"wavetile/kernel/activations.hpp\"\n"
            "#include \"wavetile/kernel/chain.hpp\"\n" +
            epilogue.source + '\n';
    }
    text += "static_assert(" + kernel + "::threads == " + std::to_string(entry.threads) + " && " +
            kernel + "::lds_bytes == " + std::to_string(entry.lds_bytes) + " && " +
            (entry.starts_early ? "" : "!") + "wavetile::arch::starts_early<" + kernel + ">);\n";
    return {.source = {.text = text, .kernel = kernel}, .entry = entry};
}

inline KernelOrder gemm_order(const Task& task, const OfferedKernel& kernel) {
    const OperationRecord& operation = task.state.operation;
    const std::string input = std::string("wavetile::") + operation.input.name;
    const std::string target =
        std::string("wavetile::Target::") + facts_of(task.state.device.target).name;
    const auto order = [&](const char* header, const std::string& start) {
        std::string type = "wavetile::detail::" + start + ", " + spelled_extras(operation);
        for (const int field : fields_of(kernel.record.instance)) {
            type += ", " + std::to_string(field);
        }
        return order_of(header, operation.epilogue, type + ">", kernel.record.entry);
    };
    switch (kernel.tiling.main_loop) {
        case MainLoop::staged:
            return order(
                "staged_gemm",
                "StagedGemmOf<wavetile::InstructionFor<" + target + ", " + input +
                    (kernel.tiling.multiply == Multiply::fma ? ", wavetile::Multiply::fma>" : ">"));
        case MainLoop::halo: return order("halo", "HaloOf<" + target + ", " + input);
        case MainLoop::depthwise: return order("depthwise", "DepthwiseOf<" + input);
        default: return order("async_gemm", "AsyncGemmOf<" + input);
    }
}

inline KernelOrder add_parts_order(const OperationRecord& operation) {
    const int sum_bytes = (*element_kind_named(kind_of(operation.input).sum))->facts.bytes;
    return order_of("add_parts", operation.epilogue,
                    "wavetile::detail::AddParts<" + spelled_extras(operation) + ">",
                    {.threads = add_parts_threads,
                     .lds_bytes = add_parts_lds_bytes(sum_bytes),
                     .cluster = 1,
                     .starts_early = true});
}

/// `kernel` is named up to its last argument, the wave's size.
inline KernelOrder copy_order(const char* header, const std::string& kernel, int tile_bytes) {
    return order_of(
        header, text_of<Identity>(), "wavetile::detail::" + kernel + ", 32>",
        {.threads = repack_threads, .lds_bytes = tile_bytes, .cluster = 1, .starts_early = true});
}

inline std::string spelled_bits(int bytes) {
    return "wavetile::detail::UnsignedOfSize<" + std::to_string(bytes) + ">";
}

inline KernelOrder repack_order(int element_bytes, MatrixOrder order) {
    return copy_order("repack", "Repack<" + spelled_bits(element_bytes) + ", " + spelled(order),
                      repack_tile * repack_tile * element_bytes);
}

inline KernelOrder unpack_order(int element_bytes) {
    return copy_order("unpack", "Unpack<" + spelled_bits(element_bytes),
                      unpack_tile_rows(element_bytes) * repack_tile * element_bytes);
}

}  // namespace wavetile::detail
