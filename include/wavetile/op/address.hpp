// Device addresses on the host. They are worked on as integers, since a tensor that is never read
// may be null, and a planner's are stand-ins.
#pragma once

#include "wavetile/runtime/status.hpp"

namespace wavetile::detail {

inline Long address_of(const void* data) { return reinterpret_cast<Long>(data); }

// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline void* pointer_at(Long address) { return reinterpret_cast<void*>(address); }

inline void* moved_by(const void* data, Long bytes) { return pointer_at(address_of(data) + bytes); }

WAVETILE_NOINLINE inline Status check_pointer(const char* name, const void* data, int alignment) {
    if (data == nullptr) return Status::invalid("the pointer to {} is null", name);
    const Long excess = address_of(data) % alignment;
    if (excess == 0) return {};
    return Status::invalid("the pointer to {} is {} bytes past a multiple of {}", name, excess,
                           alignment);
}

}  // namespace wavetile::detail
