// Runs a grid: its clusters are shared out among the host's cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "wavetile/emulator/machine.hpp"

namespace wavetile::detail::emulator {

/// Machines outlive launches, because mapping their stacks takes longer than a small kernel runs.
class MachinePool {
public:
    std::unique_ptr<Machine> take() {
        const std::scoped_lock lock(mutex_);
        if (idle_.empty()) return std::make_unique<Machine>();
        auto machine = std::move(idle_.back());
        idle_.pop_back();
        return machine;
    }
    void give_back(std::unique_ptr<Machine> machine) {
        const std::scoped_lock lock(mutex_);
        idle_.push_back(std::move(machine));
    }

private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<Machine>> idle_;
};

/// Sees every launch of the process before it runs. Inspections and captures are supervisors.
class Supervisor {
public:
    Supervisor() = default;
    Supervisor(const Supervisor&) = delete;
    Supervisor& operator=(const Supervisor&) = delete;
    virtual ~Supervisor() {
        Supervisor* self = this;
        current.compare_exchange_strong(self, nullptr);
    }

    /// It stays in charge until it is destroyed. False if another is in charge already.
    bool take_charge() {
        Supervisor* none = nullptr;
        return current.compare_exchange_strong(none, this);
    }
    static Supervisor* in_charge() { return current; }

    /// False makes the launch succeed without running.
    virtual bool lets_run(const Launch& launch) = 0;
    /// Called on each thread that takes part. It may give null.
    virtual std::unique_ptr<Observer> make_observer() = 0;

private:
    static inline std::atomic<Supervisor*> current{nullptr};
};

inline const char* broken_launch_rule(const Launch& launch) {
    const TargetFacts facts = facts_of(launch.target);
    if (launch.threads <= 0 || launch.threads > 1024 || launch.threads % facts.wave_size != 0) {
        return "a block must be whole waves, and at most 1024 threads";
    }
    if (launch.lds_bytes > facts.lds_bytes) {
        return "the block asks for more LDS than the target has";
    }
    if (launch.cluster > (launch.target == Target::sm_90a ? 8 : 1)) {
        return "the cluster is larger than the target allows";
    }
    return nullptr;
}

/// Returns null, or the fault of the first cluster that has one. Its text lasts until this thread's
/// next fault.
WAVETILE_NOINLINE inline const char* run(const Launch& launch) {
    if (const char* rule = broken_launch_rule(launch)) return rule;
    Supervisor* const supervisor = Supervisor::in_charge();
    if (supervisor != nullptr && !supervisor->lets_run(launch)) return nullptr;
    static MachinePool pool;
    // Helpers write through the reference: by its own name, each would reach its own copy.
    static thread_local char callers_text[fault_text_bytes];
    auto& fault_text = callers_text;

    const int clusters = launch.blocks / launch.cluster;
    std::atomic<Long> next_cluster{0};
    std::atomic<Long> faulty_cluster{clusters};
    std::mutex fault_mutex;
    const auto work = [&] {
        auto machine = pool.take();
        const auto observer = supervisor != nullptr ? supervisor->make_observer() : nullptr;
        for (Long cluster = next_cluster++; cluster < faulty_cluster; cluster = next_cluster++) {
            const int first_block = static_cast<int>(cluster) * launch.cluster;
            if (machine->run_cluster(launch, first_block, observer.get())) continue;
            const std::scoped_lock lock(fault_mutex);
            if (cluster > faulty_cluster) continue;
            faulty_cluster = cluster;
            std::snprintf(fault_text, sizeof(fault_text), "%s", machine->fault_text());
        }
        if (observer != nullptr) observer->end_launch();
        pool.give_back(std::move(machine));
    };

    // Each machine maps up to 2,048 regions, and Linux allows a process about 65,000.
    constexpr int most_workers = 24;
    const int cores = static_cast<int>(std::thread::hardware_concurrency());
    std::vector<std::thread> helpers;
    try {
        for (int i = 1; i < std::min({cores, clusters, most_workers}); ++i) {
            helpers.emplace_back(work);
        }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
    }
    work();
    for (std::thread& helper : helpers) helper.join();
    return faulty_cluster < clusters ? fault_text : nullptr;
}

}  // namespace wavetile::detail::emulator
