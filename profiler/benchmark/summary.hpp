// The table that closes a run of the benchmark.
#pragma once

#include <string>
#include <vector>

namespace wavetile::profiler {

struct Outcome {
    std::string name;
    double flops;
    double our_milliseconds;
    double peer_milliseconds;
    std::string our_kernels;
    std::string peer_choice;

    double our_teraflops() const { return flops / 1e9 / our_milliseconds; }
    double peer_teraflops() const { return flops / 1e9 / peer_milliseconds; }
    /// Above 1 if we are faster.
    double ratio() const { return peer_milliseconds / our_milliseconds; }
};

/// On stderr, which leaves stdout to Google Benchmark's own formats.
void print_summary(const std::vector<Outcome>& outcomes);

}  // namespace wavetile::profiler
