// Device memory, for C++17 programs that name no runtime.
#pragma once

#include <cstddef>
#include <memory>

#include "wavetile/graph/error.hpp"
#include "wavetile/graph/stream.hpp"

namespace wavetile::graph {

/// Copies share the memory.
class DeviceMemory {
public:
    /// Gives up what it had. A size of 0 gives a null pointer.
    Error allocate(std::size_t bytes);

    void* data() const { return memory_.get(); }
    std::size_t bytes() const { return memory_ ? bytes_ : 0; }

    /// Each waits for the stream, copies all the bytes, and has finished when it returns.
    Error upload(const void* host, Stream stream = nullptr);
    Error download(void* host, Stream stream = nullptr) const;

private:
    std::shared_ptr<void> memory_;
    std::size_t bytes_ = 0;
};

}  // namespace wavetile::graph
