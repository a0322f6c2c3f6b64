// Prints the closing table, without {fmt} so that a bare GPU machine can build the benchmark.
#include "benchmark/summary.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>

namespace wavetile::profiler {

void print_summary(const std::vector<Outcome>& outcomes) {
    if (outcomes.empty()) return;
    std::ostream& out = std::cerr;
    std::size_t name_width = 0;
    for (const Outcome& outcome : outcomes) {
        out << '\n'
            << outcome.name << "\n  wavetile: " << outcome.our_kernels
            << "\n  cuDNN: " << outcome.peer_choice;
        name_width = std::max(name_width, outcome.name.size());
    }

    constexpr int column_width = 13;
    const auto start_row = [&](const std::string& name) {
        out << '\n' << std::left << std::setw(static_cast<int>(name_width)) << name << std::right;
    };
    const auto cell = [&](const auto& value, int decimals = 0) {
        out << std::setw(column_width) << std::fixed << std::setprecision(decimals) << value;
    };
    out << '\n';
    start_row("problem");
    for (const char* title : {"wavetile ms", "TFlop/s", "cuDNN ms", "TFlop/s", "ratio"}) {
        cell(title);
    }
    double logarithms = 0;
    for (const Outcome& outcome : outcomes) {
        start_row(outcome.name);
        cell(outcome.our_milliseconds, 4);
        cell(outcome.our_teraflops(), 1);
        cell(outcome.peer_milliseconds, 4);
        cell(outcome.peer_teraflops(), 1);
        cell(outcome.ratio(), 3);
        logarithms += std::log(outcome.ratio());
    }
    out << "\nThe ratio is cuDNN's time over wavetile's. Its geometric mean is "
        << std::exp(logarithms / static_cast<double>(outcomes.size())) << ".\n";
}

}  // namespace wavetile::profiler
