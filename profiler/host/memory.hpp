// Whether tensors will fit. Linux would grant too much, and kill the process when it is used.
#pragma once

#include <cstddef>
#include <string>

#include "wavetile/runtime/description.hpp"

namespace wavetile::profiler {

struct MemoryNeed {
    std::size_t host_bytes;
    std::size_t device_bytes;
};

/// The device memory that would be left over. If there is too little on either side, it throws a
/// `Failure` whose line begins with `culprit`.
std::size_t spare_device_bytes(const MemoryNeed& need, const Device& device,
                               const std::string& culprit);

}  // namespace wavetile::profiler
