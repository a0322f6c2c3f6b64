// hipDNN's owner of a workspace. It throws if there is no room.
#pragma once

#include "wavetile/graph/compat/shared_names.hpp"

namespace hipdnn_data_sdk::utilities {

/// The parameter is hipDNN's allocator, which nothing here uses.
template <class = void>
class Workspace {
public:
    explicit Workspace(std::size_t bytes = 0) { resize(bytes); }

    void* get() const { return memory_.data(); }
    std::size_t size() const { return memory_.bytes(); }
    void resize(std::size_t bytes) {
        wavetile::graph::detail::compat::throw_if_bad(memory_.allocate(bytes));
    }

private:
    wavetile::graph::DeviceMemory memory_;
};

}  // namespace hipdnn_data_sdk::utilities
