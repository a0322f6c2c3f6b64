// The memory that a caller lends to an operation for one run.
#pragma once

#include <cstddef>

#include "wavetile/core/vector.hpp"
#include "wavetile/op/address.hpp"
#include "wavetile/runtime/buffer.hpp"

namespace wavetile {

/// Scratch memory on the device, aligned to 16 bytes. Its content before a run does not matter.
struct Workspace {
    void* data = nullptr;
    std::size_t bytes = 0;

    Workspace() = default;
    Workspace(void* memory, std::size_t size) : data(memory), bytes(size) {}
    // NOLINTBEGIN(google-explicit-constructor)
    /// The caller vouches for the size.
    Workspace(void* memory) : data(memory), bytes(memory == nullptr ? 0 : ~std::size_t{0}) {}
    Workspace(const DeviceBuffer& buffer) : data(buffer.data()), bytes(buffer.bytes()) {}
    /// A stream would otherwise pass for a `void*`.
    template <OneOf<Stream> Misplaced>
    Workspace(Misplaced /*stream*/) {
        static_assert(!OneOf<Misplaced, Stream>,
                      "this function takes a workspace before the stream: pass {} for none");
    }
    // NOLINTEND(google-explicit-constructor)
};

namespace detail {

inline Status check_workspace(const Workspace& workspace, Long needed_bytes) {
    if (needed_bytes == 0) return {};
    if (workspace.bytes < static_cast<std::size_t>(needed_bytes)) {
        return Status::invalid("the workspace has {} bytes, but {} are needed",
                               static_cast<Long>(workspace.bytes), needed_bytes);
    }
    return check_pointer("the workspace", workspace.data, widest_access_bytes);
}

}  // namespace detail

}  // namespace wavetile
