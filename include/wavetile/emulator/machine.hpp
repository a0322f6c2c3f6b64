// The state of one running cluster of blocks, and the scheduler of its lanes.
//
// The schedule is the least forgiving one that hardware could produce. A wave runs as far ahead of
// the others as its barriers allow, and an asynchronous copy lands only when no lane can go on
// without it. A missing barrier or wait therefore usually gives a wrong result.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <deque>
#include <memory>
#include <vector>

#include "wavetile/core/call_site.hpp"
#include "wavetile/core/target.hpp"
#include "wavetile/emulator/fiber.hpp"
#include "wavetile/emulator/kernel.hpp"
#include "wavetile/emulator/observer.hpp"

namespace wavetile::detail::emulator {

/// All ones is a NaN in most types, so reading LDS that nothing wrote spoils the result.
inline constexpr Byte unwritten_lds = 0xFF;

inline constexpr int fault_text_bytes = 1024;
/// What is left of that after the line and the lane.
inline constexpr int cause_bytes = 768;

/// A report names a library file as `#include` would, wherever the library is installed.
inline const char* short_file_name(const char* file) {
    const char* library = std::strstr(file, "include/wavetile/");
    return library != nullptr ? library + std::strlen("include/") : file;
}

struct Launch {
    const EmulatedKernel* kernel;
    const void* arguments;
    Target target;
    int blocks;
    int threads;
    int lds_bytes;
    int cluster;
};

/// Work that an instruction has started and that finishes later.
struct Pending {
    Pending() = default;
    Pending(const Pending&) = delete;
    Pending& operator=(const Pending&) = delete;
    virtual ~Pending() = default;
    virtual void finish() = 0;
};

/// Pending work that is committed in groups and awaited by count, oldest first.
class CommitQueue {
public:
    void add(std::unique_ptr<Pending> work, CallSite site) {
        entries_.push_back(std::move(work));
        newest_site_ = site;
    }
    void commit() {
        entries_.emplace_back();
        ++groups_;
    }
    void finish_all_but(int newest_groups) {
        std::size_t done = 0;
        for (; groups_ > newest_groups; ++done) {
            if (entries_[done]) {
                entries_[done]->finish();
            } else {
                --groups_;
            }
        }
        entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(done));
    }
    int unfinished() const { return static_cast<int>(entries_.size()) - groups_; }
    CallSite newest_site() const { return newest_site_; }

private:
    /// A null entry closes a group.
    std::vector<std::unique_ptr<Pending>> entries_;
    int groups_ = 0;
    CallSite newest_site_{"", 0};
};

struct Lane;
struct Block;

/// Where lanes wait for each other.
struct Meeting {
    const char* instruction = nullptr;
    std::vector<Lane*> waiting;
    /// Whether what the lanes did before it comes before what they do after it.
    bool orders_accesses = true;
};

struct Wave {
    Lane* lanes = nullptr;
    Meeting meeting;
    CommitQueue multiplies;
};

struct Lane {
    Fiber fiber;
    Machine* machine = nullptr;
    Block* block = nullptr;
    Wave* wave = nullptr;
    int thread = 0;
    Observer* observer = nullptr;
    /// Aligned accesses to this range need no further look: the block's LDS in whole pieces of 16
    /// bytes, or none of it if there is an observer.
    std::size_t lds_start = 0;
    std::size_t unobserved_lds_bytes = 0;
    /// Of its latest instruction. Loads and stores set it only for a fault or an observer.
    CallSite site{"", 0};
    /// Null while it runs, and once it has ended.
    const char* waiting_for = nullptr;
    /// What it brings to an instruction that the whole wave executes.
    const void* operands = nullptr;
    CommitQueue loads;
    CommitQueue stores;
};

struct Block {
    int index = 0;
    Byte* lds = nullptr;
    int running_lanes = 0;
    Meeting barrier;
};

// The lane whose fiber this thread is on. A kernel that is compiled online must share the
// program's variable, so it defines this macro and a stand-in that leads there.
#if !defined(WAVETILE_BORROWS_RUNNING_LANE)
inline thread_local Lane* running_lane = nullptr;
#endif

/// One thread's share of the GPU. It runs a cluster at a time.
class Machine {
public:
    /// False after a fault, which `fault_text` then describes.
    bool run_cluster(const Launch& launch, int first_block, Observer* observer) {
        launch_ = launch;
        observer_ = observer;
        wave_size_ = facts_of(launch.target).wave_size;
        if (fault_text_[0] != '\0') {
            for (const Stack& stack : stacks_) stack.forget_frames(Stack::bytes);
        }
        fault_text_[0] = '\0';
        if (!start_lanes(first_block)) return false;
        if (observer != nullptr) observer->start_cluster(*this);
        while (fault_text_[0] == '\0') {
            if (!ready_.empty()) {
                thread_.switch_to(take_ready_lane());
            } else if (!copies_.empty()) {
                copies_.front()->finish();
                copies_.pop_front();
            } else {
                report_deadlock();
                break;
            }
        }
        running_lane = nullptr;
        if (observer != nullptr) observer->end_cluster();
        return fault_text_[0] == '\0';
    }

    const char* fault_text() const { return fault_text_; }
    const Launch& launch() const { return launch_; }
    int wave_size() const { return wave_size_; }
    Block& block_of_rank(int rank) { return blocks_[rank]; }
    /// Block after block.
    const std::vector<Lane>& lanes() const { return lanes_; }
    Observer* observer() const { return observer_; }

    /// Stops the running lane until `wake` is called on it.
    void suspend(const char* reason) {
        Lane& lane = *running_lane;
        lane.waiting_for = reason;
        lane.fiber.switch_to(ready_.empty() ? thread_ : take_ready_lane());
    }
    void wake(Lane& lane) { ready_.push_back(&lane); }

    /// Waits for `count` lanes. It returns true in the last to arrive, which runs on first: so that
    /// one can execute an instruction for all, before any other sees the result.
    bool meet(Meeting& meeting, int count, const char* instruction) {
        if (!meeting.waiting.empty() && meeting.instruction != instruction) {
            fault("it is at %s while others of its wave are at %s", instruction,
                  meeting.instruction);
        }
        if (static_cast<int>(meeting.waiting.size()) + 1 < count) {
            meeting.instruction = instruction;
            meeting.waiting.push_back(running_lane);
            suspend(instruction);
            return false;
        }
        if (observer_ != nullptr) observer_->meet(meeting);
        ready_.insert(ready_.end(), meeting.waiting.begin(), meeting.waiting.end());
        meeting.waiting.clear();
        return true;
    }

    void start_copy(std::unique_ptr<Pending> copy) { copies_.push_back(std::move(copy)); }

    /// Ends the launch. It is called on a lane's fiber, and abandons every stack as it is.
    [[noreturn, gnu::cold, gnu::format(printf, 2, 3)]] void fault(const char* format, ...) {
        char cause[cause_bytes];
        va_list details;
        va_start(details, format);
        std::vsnprintf(cause, sizeof(cause), format, details);
        va_end(details);
        fault_in(*running_lane, cause);
    }

    /// Makes this the launch's fault, at the lane's `site`.
    WAVETILE_NOINLINE void describe_fault(const Lane& lane, const char* kind, const char* cause) {
        std::snprintf(fault_text_, sizeof(fault_text_), "%s:%d: block %d, wave %d, lane %d: %s%s",
                      short_file_name(lane.site.file), lane.site.line, lane.block->index,
                      lane.thread / wave_size_, lane.thread % wave_size_, kind, cause);
    }

    /// The same as `fault`, for one that the running lane finds in another.
    [[noreturn]] void fault_in(const Lane& lane, const char* cause) {
        describe_fault(lane, "", cause);
        running_lane->fiber.leave_for(thread_);
        __builtin_unreachable();
    }

    Meeting cluster_barrier;
    /// Lanes that wait for an mbarrier, each with the mbarrier as its `operands`.
    std::vector<Lane*> mbarrier_waiters;

private:
    static constexpr int lds_alignment = 1024;
    /// Only this many stacks get a guard page, since each then costs two of the 65,000 mappings
    /// that Linux allows a process. A kernel that overflows the others overflows these too.
    static constexpr std::size_t guarded_stacks = 1024;

    bool start_lanes(int first_block) {
        const auto lane_count = static_cast<std::size_t>(launch_.threads) * launch_.cluster;
        while (stacks_.size() < lane_count) {
            if (stacks_.emplace_back(stacks_.size() < guarded_stacks).bottom() != nullptr) continue;
            stacks_.pop_back();
            std::snprintf(fault_text_, sizeof(fault_text_), "the host has no memory for stacks");
            return false;
        }
        // Whatever a fault left behind goes too.
        ready_.clear();
        copies_.clear();
        mbarrier_waiters.clear();
        cluster_barrier = {};
        blocks_.assign(launch_.cluster, {});
        waves_.clear();
        waves_.resize(lane_count / wave_size_);
        lanes_.clear();
        lanes_.resize(lane_count);

        const std::size_t lds_stride =
            (launch_.lds_bytes / lds_alignment + 1) * std::size_t{lds_alignment};
        lds_.assign(lds_stride * launch_.cluster + lds_alignment, unwritten_lds);
        Byte* lds = lds_.data() + (0 - reinterpret_cast<std::size_t>(lds_.data())) % lds_alignment;
        for (int rank = 0; rank < launch_.cluster; ++rank) {
            blocks_[rank] = {.index = first_block + rank,
                             .lds = lds + rank * lds_stride,
                             .running_lanes = launch_.threads,
                             .barrier = {}};
        }
        for (int i = static_cast<int>(lane_count) - 1; i >= 0; --i) {
            Lane& lane = lanes_[i];
            lane.machine = this;
            lane.observer = observer_;
            lane.block = &blocks_[i / launch_.threads];
            lane.lds_start = reinterpret_cast<std::size_t>(lane.block->lds);
            lane.unobserved_lds_bytes = observer_ != nullptr ? 0 : launch_.lds_bytes / 16 * 16;
            lane.wave = &waves_[i / wave_size_];
            lane.wave->lanes = &lane;
            lane.thread = i % launch_.threads;
            // An odd multiple, so that neighbouring lanes' stacks start far apart in the cache.
            lane.fiber.start(stacks_[i], /*stagger=*/i * 23, run_lane);
            wake(lane);
        }
        return true;
    }

    static void run_lane() {
        Lane& lane = *running_lane;
        Machine& machine = *lane.machine;
        machine.launch_.kernel->body(machine.launch_.arguments, lane.block->lds);
        for (const CommitQueue* queue : {&lane.loads, &lane.stores, &lane.wave->multiplies}) {
            if (queue->unfinished() == 0) continue;
            lane.site = queue->newest_site();
            machine.fault(
                "missing wait: it ended without waiting for the asynchronous work that starts "
                "here");
        }
        --lane.block->running_lanes;
        lane.fiber.leave_for(machine.ready_.empty() ? machine.thread_ : machine.take_ready_lane());
    }

    Fiber& take_ready_lane() {
        running_lane = ready_.back();
        ready_.pop_back();
        running_lane->waiting_for = nullptr;
        return running_lane->fiber;
    }

    void report_deadlock() {
        for (const Lane& lane : lanes_) {
            if (lane.waiting_for == nullptr) continue;
            describe_fault(lane, "deadlock: it waits for ever at ", lane.waiting_for);
            if (observer_ != nullptr) observer_->explain_deadlock();
            return;
        }
    }

    Launch launch_{};
    Observer* observer_ = nullptr;
    int wave_size_ = 0;
    Fiber thread_;
    /// Last in, first out: the lanes that a wave's instruction has just released go on first.
    std::vector<Lane*> ready_;
    std::deque<std::unique_ptr<Pending>> copies_;
    std::deque<Stack> stacks_;
    std::vector<Lane> lanes_;
    std::vector<Wave> waves_;
    std::vector<Block> blocks_;
    std::vector<Byte> lds_;
    char fault_text_[fault_text_bytes] = {};
};

inline Machine& machine() { return *running_lane->machine; }

/// Every lane of the wave brings `operands`. True in the one lane that is to execute the
/// instruction.
inline bool wave_executes(const char* instruction, CallSite site, const void* operands = nullptr,
                          bool orders_accesses = true) {
    Lane& lane = *running_lane;
    lane.wave->meeting.orders_accesses = orders_accesses;
    lane.site = site;
    lane.operands = operands;
    return lane.machine->meet(lane.wave->meeting, lane.machine->wave_size(), instruction);
}

/// Finishes all but the newest groups of the work that `unit` has in `queue`.
WAVETILE_NOINLINE inline void wait_for(Unit unit, CommitQueue& queue, int newest_groups) {
    Observer* observer = running_lane->observer;
    if (observer != nullptr) observer->start_waiting(unit);
    queue.finish_all_but(newest_groups);
    if (observer != nullptr) observer->end_waiting(unit, queue.unfinished());
}

/// What a lane of the running wave brought to `wave_executes`.
template <class Operands>
const Operands& operands_of(int lane) {
    return *static_cast<const Operands*>(running_lane->wave->lanes[lane].operands);
}

}  // namespace wavetile::detail::emulator
