// Writes the files that docs/capture.md describes. No text in launch.json comes from the user, so
// none needs escaping.
#include "capture/capture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>
#include <vector>

#include "capture/code_object.hpp"
#include "host/failure.hpp"

namespace wavetile::profiler {

namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "launch.json";
constexpr std::string_view manifest_opening = "{\n  \"format\": \"wavetile-capture\",\n";

struct CaptureFile {
    std::string name;
    std::string_view content;
};

/// Empty unless the directory holds a capture.
std::string read_manifest(const fs::path& directory) {
    std::error_code ignored;
    if (!fs::is_regular_file(directory / manifest_name, ignored)) return {};
    std::ifstream file(directory / manifest_name);
    constexpr std::size_t longest_manifest = std::size_t{16} << 20;
    std::string text(longest_manifest, '\0');
    file.read(text.data(), std::ssize(text));
    text.resize(file.gcount());
    return text.starts_with(manifest_opening) ? text : std::string();
}

/// Removes only the files that its manifest names, and then the manifest.
void remove_earlier_capture(const fs::path& directory) {
    const std::string manifest = read_manifest(directory);
    for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(directory), {})) {
        const bool is_ours = path.extension() == ".bin" || path.extension() == ".hsaco";
        if (is_ours && manifest.find('"' + path.filename().string() + '"') != std::string::npos) {
            fs::remove(path);
        }
    }
    fs::remove(directory / manifest_name);
}

void write_capture_file(const fs::path& directory, const CaptureFile& file) {
    std::ofstream stream(directory / file.name, std::ios::binary);
    stream << file.content;
    stream.close();
    if (stream) return;
    const std::string cause = std::generic_category().message(errno);
    throw Failure("cannot write " + (directory / file.name).string() + ": " + cause);
}

/// Collects the files, and the manifest's text about each.
class Manifest {
public:
    explicit Manifest(const Capture& capture)
        : capture_(capture),
          buffer_names_{capture.first.name, capture.second.name, capture.output.name, "workspace"},
          launches_(record_launches(*capture.plan)) {
        // `files_` holds views of the kernels' code, so the kernels must not move.
        kernels_.reserve(launches_.size());
        add_tensor(capture.first, "input", "file", capture.first.name);
        add_tensor(capture.second, "input", "file", capture.second.name);
        add_tensor(capture.output, "output", "expected", capture.output.name + "_expected");
        if (capture.plan->workspace_bytes > 0) {
            buffer_texts_.push_back(
                fmt::format(R"(    {{"name": "workspace", "role": "workspace", "bytes": {}}})",
                            capture.plan->workspace_bytes));
        }
        for (std::size_t i = 0; i < launches_.size(); ++i) add_launch(i);
    }

    const std::vector<CaptureFile>& files() const { return files_; }

    std::string text() const {
        return fmt::format(
            "{}  \"version\": 1,\n  \"target\": \"{}\",\n"
            "  \"buffers\": [\n{}\n  ],\n  \"launches\": [\n{}\n  ]\n}}\n",
            manifest_opening, facts_of(capture_.target).name, fmt::join(buffer_texts_, ",\n"),
            fmt::join(launch_texts_, ",\n"));
    }

private:
    struct Kernel {
        std::string type;
        std::string file;
        online::CompiledKernel compiled;
    };

    void add_tensor(const CapturedTensor& tensor, const char* role, const char* key,
                    const std::string& stem) {
        const HostTensor& values = *tensor.values;
        files_.push_back({.name = stem + ".bin",
                          .content = {static_cast<const char*>(values.data()), values.bytes()}});
        const auto list = [&](const reference::Coordinates& numbers) {
            return fmt::format(
                "{}", fmt::join(numbers.begin(), numbers.begin() + tensor.shape.rank, ", "));
        };
        buffer_texts_.push_back(fmt::format(
            R"(    {{"name": "{}", "role": "{}", "bytes": {}, "{}": "{}",
     "type": "{}", "lengths": [{}], "strides": [{}]}})",
            tensor.name, role, values.bytes(), key, files_.back().name, tensor.type->facts.name,
            list(tensor.shape.lengths), list(tensor.shape.strides)));
    }

    const Kernel& kernel_of(const RecordedLaunch& launch) {
        const auto known = std::ranges::find(kernels_, launch.kernel_type, &Kernel::type);
        if (known != kernels_.end()) return *known;
        kernels_.push_back({.type = launch.kernel_type,
                            .file = fmt::format("kernel_{}.hsaco", kernels_.size()),
                            .compiled = compile_for_chip(launch, capture_.target)});
        files_.push_back({.name = kernels_.back().file, .content = kernels_.back().compiled.code});
        return kernels_.back();
    }

    void add_launch(std::size_t index) {
        const RecordedLaunch& launch = launches_[index];
        const Kernel& kernel = kernel_of(launch);
        files_.push_back(
            {.name = fmt::format("arguments_{}.bin", index), .content = launch.arguments});
        std::vector<std::string> pointers;
        pointers.reserve(launch.pointers.size());
        for (const PointerField& pointer : launch.pointers) {
            pointers.push_back(
                fmt::format(R"(        {{"offset": {}, "buffer": "{}", "buffer_offset": {}}})",
                            pointer.offset, buffer_names_[pointer.buffer], pointer.buffer_offset));
        }
        launch_texts_.push_back(fmt::format(R"(    {{
      "instance": "{}",
      "code_object": "{}",
      "kernel": "{}",
      "grid": [{}, 1, 1],
      "block": [{}, 1, 1],
      "static_lds_bytes": {},
      "arguments": "{}",
      "argument_bytes": {},
      "pointers": [
{}
      ],
      "header": "{}",
      "kernel_type": "{}"
    }})",
                                            capture_.plan->launches[index].instance, kernel.file,
                                            kernel.compiled.symbol, launch.blocks, launch.threads,
                                            launch.lds_bytes, files_.back().name,
                                            launch.arguments.size(), fmt::join(pointers, ",\n"),
                                            header_of(kernel.type), kernel.type));
    }

    const Capture& capture_;
    std::vector<std::string> buffer_names_;
    std::vector<RecordedLaunch> launches_;
    std::vector<Kernel> kernels_;
    std::vector<CaptureFile> files_;
    std::vector<std::string> buffer_texts_;
    std::vector<std::string> launch_texts_;
};

}  // namespace

void check_capture(const fs::path& directory, Target target) {
    if (facts_of(target).vendor != Vendor::amd) {
        throw Failure(fmt::format("--capture writes AMD code objects, but the target is {}",
                                  facts_of(target).name));
    }
    std::error_code error;
    if (!fs::exists(directory, error)) return;
    if (!fs::is_directory(directory, error)) {
        throw Failure("--capture: " + directory.string() + " is not a directory");
    }
    if (!fs::is_empty(directory, error) && read_manifest(directory).empty()) {
        throw Failure("--capture: " + directory.string() +
                      " is neither empty nor an earlier capture");
    }
}

fs::path write_capture(const fs::path& directory, const Capture& capture) {
    check_capture(directory, capture.target);
    try {
        const Manifest manifest(capture);
        std::error_code error;
        fs::create_directories(directory, error);
        if (error) throw Failure("cannot make " + directory.string() + ": " + error.message());
        remove_earlier_capture(directory);
        for (const CaptureFile& file : manifest.files()) write_capture_file(directory, file);
        // Last, so that a directory with a manifest holds a whole capture.
        write_capture_file(directory, {.name = manifest_name, .content = manifest.text()});
    } catch (const std::runtime_error& failure) {
        throw Failure(std::string("--capture: ") + failure.what());
    }
    return directory / manifest_name;
}

}  // namespace wavetile::profiler
