// Measures problems, one after another, on one device.
#pragma once

#include <memory>
#include <vector>

#include "benchmark/outcome.hpp"
#include "benchmark/peer.hpp"

namespace wavetile::profiler {

/// What the device has been seen to do in a millisecond.
struct DeviceRates {
    /// In a large f16 GEMM.
    double flops = not_measured;
    /// Read and written, in a large copy.
    double bytes = not_measured;
};

class Bench {
public:
    /// It measures the rates. `problems` are those that it will be given.
    Bench(const BenchmarkOptions& options, const std::vector<Problem>& problems);

    const Device& device() const { return device_; }
    std::string peer_name() const { return peer_ ? peer_->name() : "none"; }
    const DeviceRates& rates() const { return rates_; }
    /// After a kernel's fault a GPU fails every call, until the process ends.
    bool has_lost_device() const { return !synchronize(stream()); }

    /// What goes wrong is in the outcome, with all that could be measured in spite of it.
    Outcome measure(const Problem& problem, WallTime& wall);

private:
    struct Entrant {
        Call call;
        /// Where its median time goes, if it races.
        double* milliseconds;
        /// Where the host's time for a call goes. Null if that is not wanted.
        double* host_microseconds;
    };

    Stream stream() const { return stream_.get(); }
    Call call_of(const OurPlan& plan, const ProblemTensors& tensors, Workspace workspace) const;
    double measure_flop_rate();
    double floor_milliseconds(const Problem& problem) const;
    void fill_in(Outcome& outcome, const Problem& problem, WallTime& wall);
    void run_race(const Problem& problem, const std::vector<Entrant>& entrants) const;
    void time_host(std::vector<Entrant> entrants) const;

    BenchmarkOptions options_;
    Device device_;
    OwnedStream stream_;
    Arena arena_;
    std::unique_ptr<Peer> peer_;
    DeviceRates rates_;
};

}  // namespace wavetile::profiler
