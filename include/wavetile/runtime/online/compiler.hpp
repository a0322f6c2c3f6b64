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

namespace wavetile::online {

/// Needs no GPU, and may be called from many threads at once. The status is `unsupported` if there
/// is no compiler for the target, and `invalid_argument`, with the first errors, if it refuses.
WAVETILE_NOINLINE inline Result<CompiledKernel> compile(const KernelSource& source, Target target,
                                                        const CompileOptions& options = {}) {
    namespace steps = detail::compilation;
    const auto start = std::chrono::steady_clock::now();
    const auto& headers = steps::device_headers();
    if (!headers) return headers.status();
    const steps::Cache cache;
    const steps::Destination destination = steps::destination_of(target, options.runner);
    const auto toolchain = steps::toolchain_for(destination, cache);
    if (!toolchain) return toolchain.status();

    const steps::Frame frame = steps::frame_for(destination);
    const steps::Job job{.text = steps::whole_source(source, target, frame),
                         .flags = steps::all_flags(*toolchain, destination, options.flags),
                         .headers = &headers->files};
    const bool may_be_cached = !steps::reads_other_files(job);
    const std::string key = steps::key_of(job, *toolchain, destination, *headers);

    auto code = may_be_cached ? cache.find(key) : std::nullopt;
    const bool was_cached = code.has_value();
    if (!was_cached) {
        auto compiled = toolchain->compile(job);
        if (!compiled) return compiled.status();
        code = *std::move(compiled);
    }
    const auto entry = steps::find_function(*code, frame.symbol);
    if (!entry) {
        return Status::invalid(
            "the compiled code has no entry: the kernel's type must not be in an unnamed "
            "namespace, and the flags must not change the kind of output");
    }
    if (may_be_cached && !was_cached) cache.store(key, *code);

    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    return CompiledKernel{.code = *std::move(code),
                          .symbol = entry->name,
                          .compiler = toolchain->name,
                          .target = target,
                          .is_emulated = destination.is_emulated,
                          .was_cached = was_cached,
                          .milliseconds = time.count()};
}

/// Loads the kernel on the current device until the process ends, and gives the runtime's handle:
/// a `hipFunction_t`, a `cudaKernel_t`, or the emulator's own. The same code gives the same handle.
WAVETILE_NOINLINE inline Result<const void*> load(const CompiledKernel& kernel) {
    return detail::compilation::load_once(kernel);
}

}  // namespace wavetile::online
