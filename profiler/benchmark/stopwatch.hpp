// Time on the host's clock.
#pragma once

#include <chrono>

namespace wavetile::profiler {

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// Calls `work`, and adds the time that it takes to `seconds`, even if it throws.
template <class Work>
auto charged_to(double& seconds, const Work& work) {
    struct Charge {
        double& total;
        Stopwatch watch{};
        ~Charge() { total += watch.seconds(); }
    };
    const Charge charge{seconds};
    return work();
}

}  // namespace wavetile::profiler
