#include "capture/code_object.hpp"

#include <fmt/format.h>

#include <cctype>

#include "host/failure.hpp"
#include "wavetile/runtime/online/compiler.hpp"

namespace wavetile::profiler {

// Each kernel has a file of its own name: `StagedGemmOf` is in staged_gemm.hpp.
std::string header_of(const std::string& kernel_type) {
    std::string name = kernel_type.substr(0, kernel_type.find('<'));
    name.erase(0, name.rfind(':') + 1);
    if (name.ends_with("Of")) name.resize(name.size() - 2);
    std::string file;
    for (const unsigned char letter : name) {
        if (std::isupper(letter) != 0 && !file.empty()) file += '_';
        file += static_cast<char>(std::tolower(letter));
    }
    const std::string ending = "/" + file + ".hpp";
    const auto& headers = detail::compilation::device_headers();
    check(headers.status());
    for (const auto& header : headers->files) {
        const bool is_kernel = header.name.starts_with("wavetile/kernel/");
        if (is_kernel && header.name.ends_with(ending)) return header.name;
    }
    throw Failure("no header of the library's is named after the kernel " + name);
}

online::CompiledKernel compile_for_chip(const RecordedLaunch& launch, Target target) {
    // The assertion has the chip's compiler confirm the sizes that the emulator's launch had.
    const std::string text = fmt::format(
        "#include \"{0}\"\n"
        "static_assert(sizeof({1}::Arguments) == {2} && {1}::threads == {3} && {1}::lds_bytes == "
        "{4});\n",
        header_of(launch.kernel_type), launch.kernel_type, launch.arguments.size(), launch.threads,
        launch.lds_bytes);
    return checked(online::compile({.text = text, .kernel = launch.kernel_type}, target,
                                   {.runner = online::Runner::gpu}));
}

}  // namespace wavetile::profiler
