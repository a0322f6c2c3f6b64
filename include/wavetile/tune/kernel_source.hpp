// The source of the kernels that a task compiles while the program runs.
#pragma once

#include <string>

#include "wavetile/kernel/instance_fields.hpp"
#include "wavetile/runtime/online/compiler.hpp"
#include "wavetile/tune/task.hpp"

namespace wavetile::detail {

/// A kernel to compile, and how it is launched.
struct KernelRequest {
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

/// `header` is a file of `kernel/`, and `kernel` a type. The source asserts that `entry` is how
/// that type is launched.
inline KernelRequest request_for(const std::string& header, const EpilogueText& epilogue,
                                 const std::string& kernel, const KernelEntry& entry) {
    std::string text =
        "#include \"wavetile/arch/entry.hpp\"\n#include \"wavetile/kernel/" + header + ".hpp\"\n";
    if (epilogue.type != "wavetile::Identity" || !epilogue.source.empty()) {
        text +=
            "#include \"wavetile/kernel/epilogue/activations.hpp\"\n"
            "#include \"wavetile/kernel/epilogue/chain.hpp\"\n" +
            epilogue.source + '\n';
    }
    text += "static_assert(" + kernel + "::threads == " + std::to_string(entry.threads) + " && " +
            kernel + "::lds_bytes == " + std::to_string(entry.lds_bytes) + " && " +
            (entry.starts_early ? "" : "!") + "wavetile::detail::arch::starts_early<" + kernel +
            ">);\n";
    return {.source = {.text = text, .kernel = kernel}, .entry = entry};
}

inline KernelRequest gemm_request(const Task& task, const OfferedKernel& kernel) {
    const OperationRecord& operation = task.state.operation;
    const std::string input = std::string("wavetile::") + operation.input.name;
    const std::string target =
        std::string("wavetile::Target::") + facts_of(task.state.device.target).name;
    const auto request = [&](const char* header, const std::string& start) {
        std::string type = "wavetile::detail::" + start + ", " + spelled_extras(operation);
        for (const int field : fields_of(kernel.record.instance)) {
            type += ", " + std::to_string(field);
        }
        return request_for(header, operation.epilogue, type + ">", kernel.record.entry);
    };
    switch (kernel.tiling.main_loop) {
        case MainLoop::staged:
            return request(
                "staged/staged_gemm",
                "StagedGemmOf<wavetile::InstructionFor<" + target + ", " + input +
                    (kernel.tiling.multiply == Multiply::fma ? ", wavetile::Multiply::fma>" : ">"));
        case MainLoop::halo: return request("direct/halo", "HaloOf<" + target + ", " + input);
        case MainLoop::depthwise: return request("direct/depthwise", "DepthwiseOf<" + input);
        default: return request("async/async_gemm", "AsyncGemmOf<" + input);
    }
}

inline KernelRequest add_parts_request(const OperationRecord& operation) {
    const int sum_bytes = (*element_kind_named(kind_of(operation.input).sum))->facts.bytes;
    return request_for("add_parts", operation.epilogue,
                       "wavetile::detail::AddParts<" + spelled_extras(operation) + ">",
                       {.threads = add_parts_threads,
                        .lds_bytes = add_parts_lds_bytes(sum_bytes),
                        .starts_early = true});
}

/// `kernel` is named up to its last argument, the wave's size. That is 32, as only TMA's kernels
/// need their tensors repacked.
inline KernelRequest copy_request(const char* header, const std::string& kernel, int tile_bytes) {
    return request_for(header, text_of<Identity>(), "wavetile::detail::" + kernel + ", 32>",
                       {.threads = repack_threads, .lds_bytes = tile_bytes, .starts_early = true});
}

inline std::string spelled_bits(int bytes) {
    return "wavetile::detail::UnsignedOfSize<" + std::to_string(bytes) + ">";
}

inline KernelRequest repack_request(int element_bytes, MatrixOrder order) {
    return copy_request("repack", "Repack<" + spelled_bits(element_bytes) + ", " + spelled(order),
                        repack_tile * repack_tile * element_bytes);
}

inline KernelRequest unpack_request(int element_bytes) {
    return copy_request("unpack", "Unpack<" + spelled_bits(element_bytes),
                        unpack_tile_rows(element_bytes) * repack_tile * element_bytes);
}

}  // namespace wavetile::detail
