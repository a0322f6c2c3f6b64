// From a request to a compiler's input: which compiler, the whole source, the flags and the key.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "wavetile/core/config.hpp"
#include "wavetile/runtime/online/description.hpp"
#include "wavetile/runtime/online/library_compilers.hpp"
#include "wavetile/runtime/online/program_compilers.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/runtime/online/emulator_module.hpp"
#elif defined(WAVETILE_BACKEND_CUDA)
#include <cuda_runtime_api.h>
#endif

namespace wavetile::detail::compilation {

/// What the code is for.
struct Destination {
    Target target;
    bool is_emulated;
    /// As the compiler spells it.
    std::string architecture;

    bool is_cuda() const { return !is_emulated && facts_of(target).vendor == Vendor::nvidia; }
};

inline Destination destination_of(Target target, [[maybe_unused]] online::Runner runner) {
    Destination destination{
        .target = target, .is_emulated = false, .architecture = facts_of(target).name};
#if defined(WAVETILE_BACKEND_EMULATOR)
    destination.is_emulated = runner == online::Runner::this_program;
#elif defined(WAVETILE_BACKEND_CUDA)
    // `sm_80` stands for later GPUs too, but a cubin runs only on its own generation.
    if (target == Target::sm_80 && runner == online::Runner::this_program) {
        int device = 0;
        int major = 0;
        int minor = 0;
        if (cudaGetDevice(&device) != cudaSuccess ||
            cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device) !=
                cudaSuccess ||
            cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device) !=
                cudaSuccess) {
            static_cast<void>(cudaGetLastError());
        } else if (major > 8) {
            destination.architecture = "sm_" + std::to_string(major * 10 + minor);
        }
    }
#endif
    return destination;
}

inline Result<Toolchain> toolchain_for(const Destination& destination, const Cache& cache) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    if (destination.is_emulated) return find_host_compiler(cache);
#endif
    if (destination.is_cuda()) return find_nvrtc(destination.architecture);
    if (auto hiprtc = find_hiprtc(destination.target)) return *std::move(hiprtc);
    return find_clang(destination.target, cache);
}

/// What goes round the caller's text to make the compiler generate the kernel's entry.
struct Frame {
    std::string opening;
    std::string closing;
    /// How the entry's symbol starts.
    const char* symbol;
};

inline Frame frame_for(const Destination& destination) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    if (destination.is_emulated) {
        return {.opening = module_opening, .closing = module_closing(), .symbol = module_symbol};
    }
#endif
    const auto instantiation = [](const std::string& global, const std::string& parameter) {
        return "template " + global + " void wavetile::detail::arch::entry<WavetileOnlineKernel>(" +
               parameter + " WavetileOnlineKernel::Arguments);\n";
    };
    const char* symbol = "_ZN8wavetile6detail4arch5entryI";
    if (!destination.is_cuda()) {
        return {.opening = {},
                .closing = instantiation("__attribute__((global))", "const"),
                .symbol = symbol};
    }
    // NVRTC lacks these builtins. Only host code calls the first, but NVRTC takes all code for the
    // device's.
    return {.opening =
                "void* __builtin_memmove(void*, const void*, unsigned long);\n"
                "#define __builtin_rintf rintf\n#define __builtin_rint rint\n",
            .closing = instantiation("__global__", "const __grid_constant__"),
            .symbol = symbol};
}

/// Errors in the caller's text are reported at its own line numbers, in a file named "source".
inline std::string whole_source(const online::KernelSource& source, Target target,
                                const Frame& frame) {
    const std::string chip = facts_of(target).name;
    return "#define WAVETILE_TARGETS " + chip + '\n' + frame.opening +
           "#include \"wavetile/arch/entry.hpp\"\n#line 1 \"source\"\n" + source.text +
           "\n\n#line 1 \"entry\"\nusing WavetileOnlineKernel = " + source.kernel +
           ";\nstatic_assert(wavetile::DeviceKernel<WavetileOnlineKernel>);\n"
           "static_assert(WavetileOnlineKernel::runs_on(wavetile::Target::" +
           chip + "), \"this kernel does not run on " + chip + "\");\n" + frame.closing;
}

inline bool starts_with_any(const std::string& text, std::initializer_list<const char*> starts) {
    return std::any_of(starts.begin(), starts.end(),
                       [&](const char* start) { return text.starts_with(start); });
}

/// One list of flags serves every compiler. So those that pick a chip, which the target has done,
/// are left out; and so are levels of optimisation for NVRTC, which always optimises.
inline bool is_passed_on(const std::string& flag, const Destination& destination) {
    return !starts_with_any(flag, {"--amdgpu-target=", "--offload-arch=", "--gpu-architecture=",
                                   "--cuda-gpu-arch=", "-arch="}) &&
           !(destination.is_cuda() && flag.starts_with("-O"));
}

inline std::vector<std::string> all_flags(const Toolchain& toolchain,
                                          const Destination& destination,
                                          const std::vector<std::string>& callers) {
    std::vector<std::string> flags = toolchain.flags;
    for (const auto& list : {std::vector<std::string>{WAVETILE_ONLINE_FLAGS}, callers}) {
        for (const std::string& flag : list) {
            if (is_passed_on(flag, destination)) flags.push_back(flag);
        }
    }
    return flags;
}

/// Whether the compiler may read a file that the key does not cover. Such a kernel is not cached,
/// since a change to that file would go unseen.
inline bool reads_other_files(const Job& job) {
    for (const std::string& flag : job.flags) {
        if (starts_with_any(flag, {"-include", "-imacros", "--include=", "--pre-include", "@"})) {
            return true;
        }
    }
    constexpr std::string_view word = "include";
    const std::string_view text = job.text;
    for (std::size_t mark = text.find('#'); mark != std::string_view::npos;
         mark = text.find('#', mark + 1)) {
        const auto skip_blanks = [&](std::size_t start) {
            return std::min(text.find_first_not_of(" \t", start), text.size());
        };
        const std::size_t directive = skip_blanks(mark + 1);
        if (!text.substr(directive).starts_with(word)) continue;
        const std::string_view file = text.substr(skip_blanks(directive + word.size()));
        const auto is_named = [&](const Header& header) {
            return !file.empty() && file.substr(1).starts_with(header.name);
        };
        if (std::none_of(job.headers->begin(), job.headers->end(), is_named)) return true;
    }
    return false;
}

inline std::string key_of(const Job& job, const Toolchain& toolchain,
                          const Destination& destination, const DeviceHeaders& headers) {
    ListDigest key;
    key.add(toolchain.name).add(toolchain.build).add(destination.architecture);
    key.add(headers.digest).add(destination.is_emulated ? headers.emulator_digest : "");
    key.add(job.text);
    for (const std::string& flag : job.flags) key.add(flag);
    return key.finish();
}

}  // namespace wavetile::detail::compilation
