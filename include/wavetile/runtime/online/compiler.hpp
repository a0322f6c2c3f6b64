// Compiles a kernel while the program runs, and loads it.
#pragma once

#include <chrono>

// IWYU pragma: begin_exports
#include "wavetile/runtime/cache_directory.hpp"
#include "wavetile/runtime/online/description.hpp"
#include "wavetile/runtime/warning.hpp"
// IWYU pragma: end_exports

#include "wavetile/runtime/online/job.hpp"
#include "wavetile/runtime/online/loader.hpp"

namespace wavetile::detail::compilation {

/// Asks nothing of the current device, which differs from thread to thread.
WAVETILE_NOINLINE inline Result<online::CompiledKernel> compile_for(
    const Destination& destination, const online::KernelSource& source,
    const std::vector<std::string>& flags = {}) {
    const auto start = std::chrono::steady_clock::now();
    const auto& headers = device_headers();
    if (!headers) return headers.status();
    const Cache cache;
    const auto toolchain = toolchain_for(destination, cache);
    if (!toolchain) return toolchain.status();

    const Frame frame = frame_for(destination);
    const Job job{.text = whole_source(source, destination.target, frame),
                  .flags = all_flags(*toolchain, destination, flags),
                  .headers = &headers->files};
    const bool may_be_cached = !reads_other_files(job);
    const std::string key = key_of(job, *toolchain, destination, *headers);

    auto code = may_be_cached ? cache.find(key) : std::nullopt;
    const bool was_cached = code.has_value();
    if (!was_cached) {
        auto compiled = toolchain->compile(job);
        if (!compiled) return compiled.status();
        code = *std::move(compiled);
    }
    const auto entry = find_function(*code, frame.symbol);
    if (!entry) {
        return Status::invalid(
            "the compiled code has no entry: the kernel's type must not be in an unnamed "
            "namespace, and the flags must not change the kind of output");
    }
    if (may_be_cached && !was_cached) cache.store(key, *code);

    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    return online::CompiledKernel{.code = *std::move(code),
                                  .symbol = entry->name,
                                  .compiler = toolchain->name,
                                  .target = destination.target,
                                  .is_emulated = destination.is_emulated,
                                  .was_cached = was_cached,
                                  .milliseconds = time.count()};
}

}  // namespace wavetile::detail::compilation

namespace wavetile::online {

/// Needs no GPU, and may be called from many threads at once. The status is `unsupported` if there
/// is no compiler for the target, and `invalid_argument`, with the first errors, if it refuses.
inline Result<CompiledKernel> compile(const KernelSource& source, Target target,
                                      const CompileOptions& options = {}) {
    namespace steps = detail::compilation;
    return steps::compile_for(steps::destination_of(target, options.runner), source, options.flags);
}

/// Loads the kernel on the current device until the process ends, and gives the runtime's handle:
/// a `hipFunction_t`, a `cudaKernel_t`, or the emulator's own. The same code gives the same handle.
WAVETILE_NOINLINE inline Result<const void*> load(const CompiledKernel& kernel) {
    return detail::compilation::load_once(kernel);
}

}  // namespace wavetile::online
