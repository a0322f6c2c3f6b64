// An emulated kernel as a shared object: how it is compiled, and how it is joined to the program.
//
// The object has its own copy of the emulator's inline functions, but they must work on the
// program's running lane and switch its fibers. A program need not export any symbol, so both are
// handed over when the object is loaded.
#pragma once

#include <dlfcn.h>
#include <sys/utsname.h>

#include <string>
#include <vector>

#include "wavetile/emulator/machine.hpp"
#include "wavetile/runtime/online/description.hpp"
#include "wavetile/runtime/online/program_compilers.hpp"
#include "wavetile/runtime/online/settings.hpp"

namespace wavetile::detail::compilation {

inline constexpr const char* module_symbol = "wavetile_join";

/// It takes the place of Boost's header, which need not be on the machine that runs the program.
inline constexpr const char* context_header = R"(#pragma once
#include <cstddef>
namespace boost::context::detail {
using fcontext_t = void*;
struct transfer_t {
    fcontext_t fctx;
    void* data;
};
inline transfer_t (*jump_fcontext)(fcontext_t, void*);
fcontext_t make_fcontext(void*, std::size_t, void (*)(transfer_t));
}
)";

/// Stands in for the emulator's variable, and leads to the program's.
inline constexpr const char* module_opening = R"(#define WAVETILE_BORROWS_RUNNING_LANE 1
namespace wavetile::detail::emulator {
struct Lane;
inline struct {
    Lane*& (*variable)();
    operator Lane*() const { return variable(); }
    Lane* operator->() const { return variable(); }
    Lane& operator*() const { return *variable(); }
    void operator=(Lane* lane) const { variable() = lane; }
} running_lane;
}
)";

/// What follows the kernel's own text.
inline std::string module_closing() {
    return R"(#include "wavetile/emulator/machine.hpp"
namespace wavetile::detail::emulator {
static_assert(sizeof(Machine) == )" +
           std::to_string(sizeof(emulator::Machine)) + R"(,
              "the compiler's standard library must be the program's");
extern "C" [[gnu::visibility("default")]] const void* )" +
           module_symbol + R"((Lane*& (*variable)(),
        decltype(boost::context::detail::jump_fcontext) jump) {
    running_lane.variable = variable;
    boost::context::detail::jump_fcontext = jump;
    return &arch::emulated_kernel<WavetileOnlineKernel>;
}
}
)";
}

/// The program's own compiler if it is still there, and else one of its family.
inline Result<Toolchain> find_host_compiler(const Cache& cache) {
    // Hidden symbols keep two kernels apart whose types have the same name.
    std::vector<std::string> flags{"-std=c++20",          "-O2",     "-shared", "-fPIC",
                                   "-fvisibility=hidden", "-pthread"};
#if defined(WAVETILE_ADDRESS_SANITIZER)
    flags.insert(flags.end(), {"-fsanitize=address", "-fno-omit-frame-pointer", "-O1", "-g1"});
#endif
#if defined(_LIBCPP_VERSION)
    flags.emplace_back("-stdlib=libc++");
#elif defined(_GLIBCXX_DEBUG)
    flags.emplace_back("-D_GLIBCXX_DEBUG");
#endif
#if defined(__clang__)
    const char* family = "clang++";
#else
    const char* family = "g++";
#endif
    auto toolchain = find_compiler(
        candidates("WAVETILE_HOST_COMPILER", {WAVETILE_BUILD_COMPILER, family, "c++"}), flags,
        cache, [](const std::string& /*version*/) { return true; },
        Status::unsupported(
            "the emulator found no C++ compiler (WAVETILE_HOST_COMPILER names one)"));
    if (!toolchain) return toolchain;
    // Machines of different kinds can share a home directory.
    utsname system{};
    uname(&system);
    toolchain->build = system.machine;
    toolchain->compile = [compile = toolchain->compile](Job job) {
        std::vector<Header> headers = *job.headers;
        headers.push_back({.name = "boost/context/detail/fcontext.hpp", .text = context_header});
        job.headers = &headers;
        return compile(job);
    };
    return toolchain;
}

/// `identity` differs between kernels: the system's loader takes two files of one name for one.
inline Result<const void*> load_module(const online::CompiledKernel& kernel,
                                       const std::string& identity) {
    const auto scratch = ScratchDirectory::make();
    if (!scratch) return scratch.status();
    const fs::path file = scratch->path() / (identity + ".so");
    WAVETILE_TRY(write_file(file, kernel.code));
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* symbol = module != nullptr ? dlsym(module, kernel.symbol.c_str()) : nullptr;
    if (symbol == nullptr) return failure(std::string("loading a kernel failed: ") + dlerror());

    using LaneVariable = emulator::Lane*&();
    using Join = const void*(LaneVariable*, decltype(&boost::context::detail::jump_fcontext));
    return reinterpret_cast<Join*>(symbol)(
        []() -> emulator::Lane*& { return emulator::running_lane; },
        boost::context::detail::jump_fcontext);
}

}  // namespace wavetile::detail::compilation
