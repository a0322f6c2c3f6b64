// The bandwidth that the benchmarks hold kernels to.
#pragma once

#include "benchmark/replay.hpp"
#include "benchmark/transfers.hpp"
#include "host/tensors.hpp"

namespace wavetile::profiler {

/// The bytes that the runtime's copy reads and writes in a millisecond. The calls are plain ones:
/// an H100 runs a graph's copies a fifth slower, which would flatter the kernels.
inline double measure_copy_rate(const Device& device, Stream stream) {
    const std::size_t bytes =
        min(std::size_t{1} << (device.is_emulated ? 20 : 30), device.memory_bytes / 16);
    const DeviceBuffer source = poisoned_buffer(bytes);
    const DeviceBuffer target = poisoned_buffer(bytes);
    // Several in a row, so that the wait for the first launch hardly counts.
    constexpr int copies = 4;
    const Call copy = [&] {
        for (int i = 0; i < copies; ++i) {
            queue_device_copy(target.data(), source.data(), bytes, stream);
        }
    };
    std::vector<double> times(5);
    for (double& time : times) time = milliseconds_of(copy, stream);
    return 2.0 * copies * static_cast<double>(bytes) / median(times);
}

}  // namespace wavetile::profiler
