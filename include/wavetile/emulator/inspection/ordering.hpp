// Which events of a cluster are sure to be over, as each lane sees it, under any schedule.
//
// These are vector clocks. An actor is a lane, or a queue of asynchronous work that finishes in
// order, and a clock holds the time up to which each actor's deeds are known to be over. Barriers,
// mbarriers and waits pass that knowledge on.
#pragma once

#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "wavetile/core/math.hpp"
#include "wavetile/emulator/inspection/lanes.hpp"

namespace wavetile::detail::emulator {

struct Stamp {
    int actor;
    Word time;
};

class Ordering {
public:
    void start_cluster(const Machine& machine) {
        const std::size_t lanes = machine.lanes().size();
        wave_size_ = machine.wave_size();
        now_ = 1;
        waves_.assign(lanes / wave_size_, Clock(lanes));
        lanes_.assign(lanes, {});
        finished_.assign(lanes, 0);
        queues_.clear();
        mbarriers_.clear();
    }

    /// For what the running lane does itself.
    Stamp stamp() const { return {.actor = number_of(*running_lane), .time = now_}; }

    /// For work that `unit` finishes later. A TMA load reports to `barrier`.
    Stamp start_work(Unit unit, const void* barrier = nullptr) {
        const auto [entry, is_new] = queues_.try_emplace(queue_key(unit, barrier));
        Queue& queue = entry->second;
        if (is_new) {
            queue.actor = static_cast<int>(finished_.size());
            finished_.push_back(0);
        }
        queue.unfinished.push_back(now_);
        return {.actor = queue.actor, .time = now_++};
    }

    /// Whether the lane with this number can count on it.
    bool is_over(const Stamp& event, int lane) const {
        return event.actor == lane || holds(waves_[lane / wave_size_], event) ||
               holds(lanes_[lane], event);
    }

    /// Whether the lane or wave that started the work has waited for it.
    bool was_awaited(const Stamp& work) const { return finished_[work.actor] >= work.time; }

    void end_waiting(Unit unit, int unfinished) {
        const auto entry = queues_.find(queue_key(unit, nullptr));
        if (entry == queues_.end()) return;
        Queue& queue = entry->second;
        for (; std::ssize(queue.unfinished) > unfinished; queue.unfinished.pop_front()) {
            finished_[queue.actor] = queue.unfinished.front();
        }
        const int lane = number_of(*running_lane);
        learn(unit == Unit::wgmma ? waves_[lane / wave_size_] : lanes_[lane],
              Stamp{.actor = queue.actor, .time = finished_[queue.actor]});
    }

    void meet(const WaveRange& waves) {
        const auto [first_wave, count] = waves;
        Clock& common = waves_[first_wave];
        for (int wave = 1; wave < count; ++wave) learn(common, waves_[first_wave + wave]);
        for (int lane = first_wave * wave_size_; lane < (first_wave + count) * wave_size_; ++lane) {
            learn(common, lanes_[lane]);
            lanes_[lane].clear();
            common[lane] = now_;
        }
        for (int wave = 1; wave < count; ++wave) waves_[first_wave + wave] = common;
        ++now_;
    }

    void arrive_at_mbarrier(const void* barrier) {
        const int lane = number_of(*running_lane);
        Clock& arrived = mbarriers_[barrier].arrived;
        learn(arrived, waves_[lane / wave_size_]);
        learn(arrived, lanes_[lane]);
        learn(arrived, stamp());
        ++now_;
    }

    void land_box(const void* barrier) {
        Queue& queue = queues_[{Unit::tma_load, barrier}];
        learn(mbarriers_[barrier].arrived,
              Stamp{.actor = queue.actor, .time = queue.unfinished.front()});
        queue.unfinished.pop_front();
    }

    void flip_mbarrier(const void* barrier) {
        MbarrierClocks& clocks = mbarriers_[barrier];
        clocks.flipped = clocks.arrived;
    }

    void pass_mbarrier(const void* barrier) {
        learn(lanes_[number_of(*running_lane)], mbarriers_[barrier].flipped);
    }

private:
    /// Indexed by actor. Those past its end have time 0.
    using Clock = std::vector<Word>;
    using QueueKey = std::pair<Unit, const void*>;

    struct Queue {
        int actor = 0;
        /// When each piece of work started.
        std::deque<Word> unfinished;
    };

    struct MbarrierClocks {
        Clock arrived;
        /// What had arrived when its last phase ended.
        Clock flipped;
    };

    static QueueKey queue_key(Unit unit, const void* barrier) {
        if (unit == Unit::tma_load) return {unit, barrier};
        const Lane* lane = running_lane;
        return {unit, unit == Unit::wgmma ? lane->wave->lanes : lane};
    }

    static bool holds(const Clock& clock, const Stamp& event) {
        return event.actor < std::ssize(clock) && clock[event.actor] >= event.time;
    }

    static void learn(Clock& clock, const Stamp& event) {
        if (event.actor >= std::ssize(clock)) clock.resize(event.actor + 1);
        clock[event.actor] = max(clock[event.actor], event.time);
    }

    static void learn(Clock& clock, const Clock& other) {
        if (other.size() > clock.size()) clock.resize(other.size());
        for (std::size_t i = 0; i < other.size(); ++i) clock[i] = max(clock[i], other[i]);
    }

    int wave_size_ = 1;
    Word now_ = 1;
    /// What all lanes of a wave know, and what each lane has learnt besides since they last met.
    /// Most lanes learn nothing alone, which keeps a wave's many meetings cheap.
    std::vector<Clock> waves_;
    std::vector<Clock> lanes_;
    /// By actor: the start of a queue's newest work that was awaited.
    std::vector<Word> finished_;
    std::map<QueueKey, Queue> queues_;
    std::map<const void*, MbarrierClocks> mbarriers_;
};

}  // namespace wavetile::detail::emulator
