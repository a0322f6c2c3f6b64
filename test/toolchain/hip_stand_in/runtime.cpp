// A stand-in for libamdhip64 that records what a program asks for, and runs no kernel. It is
// preloaded, so the real library is still there for hipRTC. It serves one thread.
//
// WAVETILE_STAND_IN_CHIP is the one device's gfx name. WAVETILE_STAND_IN_RECORD is a directory,
// which gets `calls.jsonl` and each code object that is loaded.
#include <elf.h>
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <string_view>

namespace {

struct Kernel {
    std::string name;
    /// Null if the program has no code for the device.
    const char* code;
};

struct Resource {
    std::string_view kind;
    std::size_t bytes;
};

struct State {
    std::map<const void*, Resource> resources;
    /// By the host's stub, or by the handle from a module.
    std::map<const void*, Kernel> kernels;
};

/// Never destroyed, since programs release things while they end.
State& state() {
    static auto* const only = new State;
    return *only;
}

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    if (value != nullptr) return value;
    std::fprintf(stderr, "the stand-in for HIP needs %s\n", name);
    std::abort();
}

void append(const std::string& name, std::string_view bytes) {
    const std::string path = setting("WAVETILE_STAND_IN_RECORD") + '/' + name;
    std::FILE* file = std::fopen(path.c_str(), "ab");
    if (file == nullptr || std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() ||
        std::fclose(file) != 0) {
        std::perror(path.c_str());
        std::abort();
    }
}

std::string field(const char* name, std::string_view text) {
    return std::string(", \"") + name + "\": \"" + std::string(text) + '"';
}
std::string field(const char* name, std::uint64_t number) {
    return std::string(", \"") + name + "\": " + std::to_string(number);
}
std::string field(const char* name, dim3 sizes) {
    return std::string(", \"") + name + "\": [" + std::to_string(sizes.x) + ", " +
           std::to_string(sizes.y) + ", " + std::to_string(sizes.z) + ']';
}
std::uint64_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

hipError_t record(const std::string& call, const std::string& fields) {
    append("calls.jsonl", R"({"call": ")" + call + '"' + fields + "}\n");
    return hipSuccess;
}

/// Recorded, because a caller that is cleaning up drops the error.
hipError_t refuse(const std::string& reason, hipError_t error = hipErrorInvalidValue) {
    static_cast<void>(record("refusal", field("reason", reason)));
    return error;
}

/// Every handle is the address of its own block of memory.
template <class Handle>
hipError_t create(Handle* handle, std::string_view kind, std::size_t bytes = 1) {
    constexpr std::size_t alignment = 256;
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) != 0) return hipErrorOutOfMemory;
    state().resources[memory] = {.kind = kind, .bytes = bytes};
    *handle = static_cast<Handle>(memory);
    return record("create", field("kind", kind) + field("address", number_of(memory)) +
                                field("bytes", bytes));
}

bool is_live(const void* handle, std::string_view kind) {
    const auto found = state().resources.find(handle);
    return found != state().resources.end() && found->second.kind == kind;
}

hipError_t use(const void* handle, const std::string& kind) {
    if (is_live(handle, kind) || (handle == nullptr && kind == "stream")) return hipSuccess;
    return refuse("use of a handle that is no live " + kind, hipErrorInvalidHandle);
}

/// The block is kept, so that no later handle can pass for this one.
hipError_t destroy(const void* handle, const std::string& kind) {
    if (!is_live(handle, kind)) return refuse("release of a handle that is no live " + kind);
    state().resources.erase(handle);
    return record("destroy", field("address", number_of(handle)));
}

bool is_device_memory(const void* start, std::size_t bytes) {
    auto place = state().resources.upper_bound(start);
    if (place == state().resources.begin()) return false;
    const auto& [base, resource] = *--place;
    return resource.kind == "memory" &&
           number_of(start) + bytes <= number_of(base) + resource.bytes;
}

template <class Value>
Value read(const char* place) {
    Value value;
    std::memcpy(static_cast<void*>(&value), place, sizeof(value));
    return value;
}

/// The device's code object in one of clang's uncompressed offload bundles, or null.
const char* code_in_bundle(const char* bundle) {
    constexpr std::string_view magic = "__CLANG_OFFLOAD_BUNDLE__";
    if (std::string_view(bundle, magic.size()) != magic) return nullptr;
    struct Entry {
        std::uint64_t offset;
        std::uint64_t bytes;
        std::uint64_t name_bytes;
    };
    const char* place = bundle + magic.size() + sizeof(std::uint64_t);
    for (auto left = read<std::uint64_t>(bundle + magic.size()); left > 0; --left) {
        const auto entry = read<Entry>(place);
        const std::string_view name(place + sizeof(entry), entry.name_bytes);
        if (name.substr(0, name.find(':')).ends_with('-' + setting("WAVETILE_STAND_IN_CHIP"))) {
            return bundle + entry.offset;
        }
        place += sizeof(entry) + entry.name_bytes;
    }
    return nullptr;
}

/// The linker puts the table of sections last.
std::string_view whole_file(const char* code) {
    const auto header = read<Elf64_Ehdr>(code);
    return {code, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr)};
}

/// What the hardware reads to start the kernel, or null.
const char* descriptor_of(const Kernel& kernel) {
    const auto header = read<Elf64_Ehdr>(kernel.code);
    const auto section = [&](std::size_t index) {
        return read<Elf64_Shdr>(kernel.code + header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    const std::string wanted = kernel.name + ".kd";
    for (std::size_t index = 0; index < header.e_shnum; ++index) {
        const auto table = section(index);
        if (table.sh_type != SHT_DYNSYM) continue;
        const char* names = kernel.code + section(table.sh_link).sh_offset;
        for (std::size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
            const auto symbol = read<Elf64_Sym>(kernel.code + table.sh_offset + offset);
            if (wanted != names + symbol.st_name) continue;
            const auto home = section(symbol.st_shndx);
            return kernel.code + home.sh_offset + (symbol.st_value - home.sh_addr);
        }
    }
    return nullptr;
}

/// The name of the record's copy.
std::string saved(const char* code) {
    static std::map<const char*, std::string> files;
    const auto [place, is_new] = files.emplace(code, std::to_string(files.size()) + ".hsaco");
    if (is_new) append(place->second, whole_file(code));
    return place->second;
}

/// HIP takes the arguments' size from the code object, unless the caller gives `bytes`.
hipError_t launch(const void* handle, dim3 grid, dim3 block, std::size_t dynamic_lds,
                  hipStream_t stream, const void* arguments, const std::size_t* bytes = nullptr) {
    const auto found = state().kernels.find(handle);
    if (found == state().kernels.end()) return refuse("launch of an unknown function");
    const Kernel& kernel = found->second;
    if (kernel.code == nullptr) return refuse("no code for the device", hipErrorNoBinaryForGpu);
    const char* descriptor = descriptor_of(kernel);
    if (descriptor == nullptr) return refuse("the code object lacks " + kernel.name);
    if (const hipError_t error = use(stream, "stream"); error != hipSuccess) return error;

    constexpr int kernarg_size_offset = 8;
    const std::size_t count =
        bytes != nullptr ? *bytes : read<std::uint32_t>(descriptor + kernarg_size_offset);
    std::string digits;
    for (std::size_t i = 0; i < count; ++i) {
        const unsigned byte = static_cast<const unsigned char*>(arguments)[i];
        digits += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    return record("launch", field("kernel", kernel.name) + field("code", saved(kernel.code)) +
                                field("grid", grid) + field("block", block) +
                                field("dynamic_lds", dynamic_lds) +
                                field("stream", number_of(stream)) + field("arguments", digits));
}

}  // namespace

// The names are HIP's.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// Clang calls these three from each kernel source's constructor and destructor.
const char** __hipRegisterFatBinary(const void* wrapper) {
    constexpr int bundle_offset = 8;
    const auto* bundle = read<const char*>(static_cast<const char*>(wrapper) + bundle_offset);
    return new const char*(code_in_bundle(bundle));
}
void __hipRegisterFunction(const char** code, const void* stub, char* /*function*/,
                           const char* name, unsigned /*thread_limit*/, void* /*thread*/,
                           void* /*block*/, dim3* /*block_sizes*/, dim3* /*grid_sizes*/,
                           int* /*wave_size*/) {
    // The linker keeps one stub of a template that several sources have, and HIP its first code.
    state().kernels.emplace(stub, Kernel{.name = name, .code = *code});
}
void __hipUnregisterFatBinary(const char** code) { delete code; }

// Every stub refers to this, but wavetile only takes their addresses.
hipError_t __hipPopCallConfiguration(dim3* /*grid*/, dim3* /*block*/, std::size_t* /*dynamic_lds*/,
                                     hipStream_t* /*stream*/) {
    return refuse("a kernel's stub was called");
}

const char* hipGetErrorString(hipError_t error) {
    return error == hipErrorNoBinaryForGpu ? "hipErrorNoBinaryForGpu" : "refused by the stand-in";
}
hipError_t hipGetLastError() { return hipSuccess; }

hipError_t hipGetDeviceCount(int* count) {
    *count = 1;
    return hipSuccess;
}
hipError_t hipGetDevice(int* device) {
    *device = 0;
    return hipSuccess;
}
hipError_t hipSetDevice(int device) {
    return device == 0 ? hipSuccess : refuse("no such device", hipErrorInvalidDevice);
}
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    *properties = {};
    std::snprintf(properties->name, sizeof(properties->name), "Stand-in");
    std::snprintf(properties->gcnArchName, sizeof(properties->gcnArchName), "%s:sramecc+:xnack-",
                  setting("WAVETILE_STAND_IN_CHIP").c_str());
    properties->multiProcessorCount = 120;
    properties->totalGlobalMem = std::size_t{32} << 30;
    return hipSetDevice(device);
}

hipError_t hipMalloc(void** memory, std::size_t bytes) {
    *memory = nullptr;
    return bytes == 0 ? hipSuccess : create(memory, "memory", bytes);
}
hipError_t hipFree(void* memory) {
    return memory == nullptr ? hipSuccess : destroy(memory, "memory");
}
hipError_t hipMemcpy(void* destination, const void* source, std::size_t bytes, hipMemcpyKind kind) {
    if (is_device_memory(destination, bytes) != (kind == hipMemcpyHostToDevice) ||
        is_device_memory(source, bytes) != (kind == hipMemcpyDeviceToHost)) {
        return refuse("a copy goes the wrong way, or leaves its buffer");
    }
    std::memcpy(destination, source, bytes);
    return hipSuccess;
}
hipError_t hipMemset(void* destination, int value, std::size_t bytes) {
    if (!is_device_memory(destination, bytes)) return refuse("a fill leaves its buffer");
    std::memset(destination, value, bytes);
    return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t* stream) { return create(stream, "stream"); }
hipError_t hipStreamDestroy(hipStream_t stream) { return destroy(stream, "stream"); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return use(stream, "stream"); }

hipError_t hipEventCreate(hipEvent_t* event) { return create(event, "event"); }
hipError_t hipEventDestroy(hipEvent_t event) { return destroy(event, "event"); }
hipError_t hipEventSynchronize(hipEvent_t event) { return use(event, "event"); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    const hipError_t error = use(event, "event");
    return error != hipSuccess ? error : use(stream, "stream");
}
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
    *milliseconds = 1;
    const hipError_t error = use(start, "event");
    return error != hipSuccess ? error : use(stop, "event");
}

// A captured launch is recorded when it is captured, and not again when its graph is launched.
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
    return stream == nullptr ? refuse("capture of the null stream") : use(stream, "stream");
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
    const hipError_t error = use(stream, "stream");
    return error != hipSuccess ? error : create(graph, "graph");
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph,
                                        unsigned long long /*flags*/) {
    const hipError_t error = use(graph, "graph");
    return error != hipSuccess ? error : create(executable, "executable graph");
}
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
    const hipError_t error = use(executable, "executable graph");
    return error != hipSuccess ? error : use(stream, "stream");
}
hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy(graph, "graph"); }
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
    return destroy(executable, "executable graph");
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
    if (std::memcmp(image, ELFMAG, SELFMAG) != 0) return refuse("a module is not an ELF file");
    const std::string_view code = whole_file(static_cast<const char*>(image));
    const hipError_t error = create(module, "module", code.size());
    if (error == hipSuccess) code.copy(reinterpret_cast<char*>(*module), code.size());
    return error;
}
hipError_t hipModuleUnload(hipModule_t module) { return destroy(module, "module"); }
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
    if (const hipError_t error = use(module, "module"); error != hipSuccess) return error;
    const Kernel kernel{.name = name, .code = reinterpret_cast<const char*>(module)};
    const char* descriptor = descriptor_of(kernel);
    if (descriptor == nullptr) return refuse("the module lacks " + kernel.name, hipErrorNotFound);
    state().kernels.emplace(descriptor, kernel);
    *function = reinterpret_cast<hipFunction_t>(const_cast<char*>(descriptor));
    return hipSuccess;
}

// wavetile's kernels have one parameter.
hipError_t hipLaunchKernel(const void* stub, dim3 grid, dim3 block, void** parameters,
                           std::size_t dynamic_lds, hipStream_t stream) {
    return launch(stub, grid, block, dynamic_lds, stream, parameters[0]);
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned dynamic_lds, hipStream_t stream,
                                 void** parameters, void** extra) {
    const dim3 grid(grid_x, grid_y, grid_z);
    const dim3 block(block_x, block_y, block_z);
    if ((parameters == nullptr) == (extra == nullptr)) {
        return refuse("a launch needs either parameters or a buffer");
    }
    if (extra == nullptr) return launch(function, grid, block, dynamic_lds, stream, parameters[0]);
    if (extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
        extra[4] != HIP_LAUNCH_PARAM_END) {
        return refuse("a launch's buffer is not described in HIP's order");
    }
    return launch(function, grid, block, dynamic_lds, stream, extra[1],
                  static_cast<const std::size_t*>(extra[3]));
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
