// The memory that all problems share, since making it anew would take longer than their races.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "benchmark/problem.hpp"

namespace wavetile::profiler {

/// The same random values on both sides.
struct MirroredInput {
    const void* host = nullptr;
    const void* device = nullptr;
};

/// Views into an arena, which last until it serves another problem.
struct ProblemTensors {
    MirroredInput first;
    MirroredInput second;
    /// Only a fused problem has these two.
    MirroredInput bias;
    MirroredInput residual;
    void* output;
    /// Room for a copy of the output.
    void* host_output;
    std::size_t output_bytes;
};

class Arena {
public:
    explicit Arena(const Device& device) : device_(device) {}

    /// Notes what a problem to come needs, so that each buffer is made only once.
    void expect(const Problem& problem);

    ProblemTensors tensors_for(const Problem& problem);
    /// It may be larger than was asked, and lasts until the next call.
    Workspace workspace(std::size_t bytes);

private:
    /// Random values of one type.
    struct Pool {
        std::size_t wanted_bytes = 0;
        std::unique_ptr<Byte[]> host;
        DeviceBuffer device;
    };

    /// As `expect`, but it throws a `Failure` that gives the sizes.
    void note_needs(const Problem& problem);
    const Pool& filled_pool(const std::string& type_name);

    Device device_;
    std::map<std::string, Pool> pools_;
    std::size_t wanted_output_bytes_ = 0;
    DeviceBuffer output_;
    std::shared_ptr<void> host_output_;
    DeviceBuffer workspace_;
};

}  // namespace wavetile::profiler
