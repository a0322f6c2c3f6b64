// How the instruction models tell others what they do. The checks and the statistics, in
// `inspection/`, stand behind this interface, so that only programs which use them compile them.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile::detail::emulator {

class Box;
class Machine;
struct Meeting;
struct WgmmaOperands;

enum class Traffic { global_load, global_store, lds_load, lds_store };

/// What carries an access out. The last four finish after the instruction that starts them.
enum class Unit { lane, matrix_move, mbarrier, copy, tma_load, tma_store, wgmma };

/// Of at most 16 bytes, which lie within an aligned 16.
struct Access {
    Traffic traffic;
    Unit unit;
    const void* address;
    int bytes;
    /// What a lane's store writes.
    const void* data = nullptr;
    /// The lane takes part in its wave's instruction, but touches nothing. Its address is null.
    bool is_masked = false;
};

struct MultiplyShape {
    const char* instruction;
    const char* type;
    int m;
    int n;
    int k;
};

/// One for each `Machine`. Calls come from the running lane, whose `site` is the instruction's,
/// unless a comment says otherwise. Any of those may end the launch with `Machine::fault`.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    /// These four come from no lane. In the last, some lanes wait and none can go on.
    virtual void start_cluster(Machine& machine) = 0;
    virtual void end_cluster() = 0;
    virtual void end_launch() = 0;
    virtual void explain_deadlock() = 0;

    /// Before it happens.
    virtual void access(const Access& access) = 0;
    /// From the last lane to arrive.
    virtual void meet(const Meeting& meeting) = 0;
    virtual void multiply(const MultiplyShape& shape) = 0;

    virtual void arrive_at_mbarrier(const void* barrier) = 0;
    virtual void pass_mbarrier(const void* barrier) = 0;
    /// These two may come from no lane. Boxes land in the order in which they were started.
    virtual void flip_mbarrier(const void* barrier) = 0;
    virtual void land_box(const void* barrier) = 0;

    /// `ranks` has a bit for each block that receives it.
    virtual void start_box_load(const Box& box, const void* barrier, Word ranks) = 0;
    virtual void start_box_store(const Box& box) = 0;
    /// For the whole wave, whose lanes all have their `WgmmaOperands`.
    virtual void start_wgmma(const WgmmaOperands& operands, const MultiplyShape& shape) = 0;

    /// Around a wait for the lane's copies or stores, or for its wave's multiplies.
    virtual void start_waiting(Unit unit) = 0;
    virtual void end_waiting(Unit unit, int unfinished) = 0;
};

}  // namespace wavetile::detail::emulator
