// Layer kernels that are compiled when they are first needed.
#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "wavetile/runtime/online/compiler.hpp"
#include "wavetile/runtime/sorted_map.hpp"

// Outside `wavetile`, since g++ leaves the function's own namespaces off the names that it spells.
namespace wavetile_detail {

/// As the compiler spells it, which for the library's own types is valid C++. `T` may be
/// incomplete.
template <class T>
std::string_view spelling_of() {
    const std::string_view signature = __PRETTY_FUNCTION__;
    const std::size_t first = signature.find("T = ") + 4;
    return signature.substr(first, signature.find_first_of(";]", first) - first);
}

}  // namespace wavetile_detail

namespace wavetile {

namespace detail {

/// One kernel, on every device that has asked for it.
class OnlineLayerKernel {
public:
    /// `source` defines any types of the user's.
    OnlineLayerKernel(std::string_view type, int threads, int lds_bytes,
                      const std::string& source = {})
        : source_{.text =
                      "#include \"wavetile/arch/entry.hpp\"\n"
                      "#include \"wavetile/kernel/layer/layer_kernels.hpp\"\n" +
                      source + '\n',
                  .kernel = std::string(type)},
          entry_{.threads = threads, .lds_bytes = lds_bytes, .starts_early = true} {
        source_.text += "static_assert(" + source_.kernel +
                        "::threads == " + std::to_string(threads) + " && " + source_.kernel +
                        "::lds_bytes == " + std::to_string(lds_bytes) + ");\n";
    }

    /// For the current device.
    WAVETILE_NOINLINE Result<KernelEntry> entry() {
        const auto device = backend::current_device();
        if (!device) return device.status();
        const std::lock_guard lock(guard_);
        Loaded& loaded = loaded_[device->name];
        if (loaded.handle == nullptr) {
            const auto compiled = online::compile(source_, device->target);
            if (!compiled) return compiled.status();
            const auto handle = online::load(*compiled);
            if (!handle) return handle.status();
            loaded.handle = *handle;
        }
        KernelEntry entry = entry_;
        entry.loaded = loaded.handle;
        entry.prepared_devices = &loaded.prepared_devices;
        return entry;
    }

private:
    struct Loaded {
        const void* handle = nullptr;
        PreparedDevices prepared_devices;
    };

    online::KernelSource source_;
    KernelEntry entry_;
    std::mutex guard_;
    /// By the address of a device's name, which is that device's alone.
    wavetile::detail::SortedMap<const void*, Loaded> loaded_;
};

}  // namespace detail

/// As a layer's last template argument. A `run` that needs a kernel for the first time compiles it
/// or reads the cache, so run a layer once before capturing it in a graph. Functions must be the
/// library's own: `OnlineElementwise` takes others.
struct Online {
    template <class Kernel, int threads, int lds_bytes>
    static Result<detail::KernelEntry> entry() {
        // Never destroyed, so that kernels may be launched while the program ends.
        static auto* const kernel = new detail::OnlineLayerKernel(
            wavetile_detail::spelling_of<Kernel>(), threads, lds_bytes);
        return kernel->entry();
    }
};

}  // namespace wavetile
