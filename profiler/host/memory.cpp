// Finds out how much memory this process can really have.
#include "host/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <limits>

#include "host/failure.hpp"
#include "wavetile/core/math.hpp"

namespace wavetile::profiler {

namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// What the system can give without swapping.
std::size_t unused_system_bytes() {
    std::ifstream facts("/proc/meminfo");
    for (std::string word; facts >> word;) {
        std::size_t kibibytes = 0;
        if (word == "MemAvailable:" && facts >> kibibytes) return kibibytes * 1024;
    }
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

std::size_t available_host_bytes() {
    std::size_t bytes = unused_system_bytes();
    // A container's limit, in the two versions of control groups.
    for (const char* path :
         {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        std::size_t limit = 0;
        if (std::ifstream file(path); file >> limit) bytes = min(bytes, limit);
    }
    if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
        bytes = min<std::size_t>(bytes, limit.rlim_cur);
    }
    return bytes;
}

std::size_t spare(std::size_t needed, std::size_t available, const std::string& place,
                  const std::string& culprit) {
    if (needed <= available) return available - needed;
    throw Failure(culprit + ", and the tensors need " + std::to_string(ceil_div(needed, mebibyte)) +
                  " MiB of memory, but the " + place + " has only " +
                  std::to_string(available / mebibyte) + " MiB");
}

}  // namespace

std::size_t spare_device_bytes(const MemoryNeed& need, const Device& device,
                               const std::string& culprit) {
    if (device.is_emulated) {
        return spare(need.host_bytes + need.device_bytes, available_host_bytes(), "host", culprit);
    }
    const std::size_t left = spare(need.device_bytes, device.memory_bytes, "device", culprit);
    spare(need.host_bytes, available_host_bytes(), "host", culprit);
    return left;
}

}  // namespace wavetile::profiler
