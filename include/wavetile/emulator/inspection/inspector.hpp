// The observer that hands a machine's events to the checks and to the counter.
#pragma once

#include <bit>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "wavetile/emulator/inspection/counter.hpp"
#include "wavetile/emulator/inspection/global_bounds.hpp"
#include "wavetile/emulator/inspection/hidden_sums.hpp"
#include "wavetile/emulator/inspection/lds_history.hpp"
#include "wavetile/emulator/inspection/stalls.hpp"

namespace wavetile::detail::emulator {

struct SharedStatistics {
    std::mutex mutex;
    Statistics statistics;
};

class Inspector final : public Observer {
public:
    /// It checks if it is given the buffers, and counts if it is given a total to add to.
    Inspector(std::optional<std::vector<Allocation>> buffers, SharedStatistics* total)
        : total_(total) {
        if (buffers) checks_.emplace(*std::move(buffers));
        if (total != nullptr) counter_.emplace();
    }

    void end_launch() override {
        if (!counter_) return;
        const std::scoped_lock lock(total_->mutex);
        counter_->add_to(total_->statistics);
    }

    void start_cluster(Machine& machine) override {
        machine_ = &machine;
        if (counter_) counter_->start_cluster(machine);
        if (!checks_) return;
        checks_->ordering.start_cluster(machine);
        checks_->lds.start_cluster(machine);
        checks_->sums.start_cluster(machine);
        checks_->polling.start_cluster();
    }

    void end_cluster() override {
        if (counter_) counter_->end_cluster();
    }

    void explain_deadlock() override {
        if (checks_) explain_deadlock_of(*machine_);
    }

    void access(const Access& access) override {
        if (counter_ && access.unit != Unit::mbarrier) counter_->count(access);
        if (!checks_ || access.is_masked) return;
        checks_->polling.see(access);
        if (access.data != nullptr) checks_->sums.check_store(access);
        if (access.traffic == Traffic::global_load || access.traffic == Traffic::global_store) {
            checks_->bounds.check(access.traffic, access.address, access.bytes);
        } else {
            Ordering& ordering = checks_->ordering;
            checks_->lds.visit(access, access.unit == Unit::copy ? ordering.start_work(Unit::copy)
                                                                 : ordering.stamp());
        }
    }

    void meet(const Meeting& meeting) override {
        const WaveRange waves = waves_at(meeting);
        if (counter_) counter_->meet(meeting, waves);
        if (!checks_) return;
        check_convergence(meeting);
        if (meeting.orders_accesses) checks_->ordering.meet(waves);
    }

    void multiply(const MultiplyShape& shape) override {
        if (counter_) counter_->count(shape);
    }

    void arrive_at_mbarrier(const void* barrier) override {
        if (!checks_) return;
        check_use_of_mbarrier(barrier);
        checks_->ordering.arrive_at_mbarrier(barrier);
    }
    void pass_mbarrier(const void* barrier) override {
        if (checks_) checks_->ordering.pass_mbarrier(barrier);
    }
    void flip_mbarrier(const void* barrier) override {
        if (checks_) checks_->ordering.flip_mbarrier(barrier);
    }
    void land_box(const void* barrier) override {
        if (checks_) checks_->ordering.land_box(barrier);
    }

    void start_box_load(const Box& box, const void* own_barrier, Word ranks) override {
        see_global_side(box, Traffic::global_load, Unit::tma_load);
        if (counter_) {
            counter_->count_tile(Traffic::lds_store, Unit::tma_load,
                                 box.bytes() * std::popcount(ranks));
        }
        for (int rank = 0; checks_ && ranks >> rank != 0; ++rank) {
            if ((ranks >> rank & 1) == 0) continue;
            const Byte* barrier = in_block_of_rank(own_barrier, sizeof(MbarrierState), rank);
            check_use_of_mbarrier(barrier);
            const Stamp stamp = checks_->ordering.start_work(Unit::tma_load, barrier);
            box.for_each_piece(machine_->block_of_rank(rank).lds,
                               [&](const Byte* lds, const Byte*, Long) {
                                   checks_->lds.visit({.traffic = Traffic::lds_store,
                                                       .unit = Unit::tma_load,
                                                       .address = lds,
                                                       .bytes = 16},
                                                      stamp);
                               });
        }
    }

    void start_box_store(const Box& box) override {
        see_global_side(box, Traffic::global_store, Unit::tma_store);
        if (counter_) counter_->count_tile(Traffic::lds_load, Unit::tma_store, box.bytes());
        if (!checks_) return;
        const Stamp stamp = checks_->ordering.start_work(Unit::tma_store);
        box.for_each_piece(running_lane->block->lds, [&](const Byte* lds, const Byte*, Long bytes) {
            checks_->lds.visit({.traffic = Traffic::lds_load,
                                .unit = Unit::tma_store,
                                .address = lds,
                                .bytes = static_cast<int>(bytes)},
                               stamp);
        });
    }

    void start_wgmma(const WgmmaOperands& operands, const MultiplyShape& shape) override {
        if (counter_ && first_wgmma_row() == 0) {
            counter_->count(shape);
            counter_->count_tile(Traffic::lds_load, Unit::wgmma,
                                 (shape.m + shape.n) * wgmma_depth_bytes);
        }
        if (!checks_) return;
        const Stamp stamp = checks_->ordering.start_work(Unit::wgmma);
        const auto read = [&](const Byte* lds) {
            checks_->lds.visit(
                {.traffic = Traffic::lds_load, .unit = Unit::wgmma, .address = lds, .bytes = 16},
                stamp);
        };
        for_each_piece(operands.a, first_wgmma_row(), wgmma_wave_rows, read);
        for_each_piece(operands.b, 0, shape.n, read);
        checks_->sums.start_multiply(shape);
    }

    void start_waiting(Unit unit) override {
        if (checks_ && unit == Unit::wgmma) checks_->sums.start_waiting();
    }

    void end_waiting(Unit unit, int unfinished) override {
        if (!checks_) return;
        checks_->ordering.end_waiting(unit, unfinished);
        if (unit == Unit::wgmma) checks_->sums.end_waiting(unfinished);
    }

private:
    struct Checks {
        explicit Checks(std::vector<Allocation> buffers) : bounds(std::move(buffers)) {}

        GlobalBounds bounds;
        Ordering ordering;
        LdsHistory lds{ordering};
        HiddenSums sums;
        PollingCheck polling;
    };

    /// It counts as a read, which must come after the mbarrier's initialisation.
    void check_use_of_mbarrier(const void* barrier) {
        checks_->lds.visit({.traffic = Traffic::lds_load,
                            .unit = Unit::mbarrier,
                            .address = barrier,
                            .bytes = sizeof(MbarrierState)},
                           checks_->ordering.stamp());
    }

    /// A tensor map may claim more than its buffer has.
    void see_global_side(const Box& box, Traffic traffic, Unit unit) {
        Long total = 0;
        box.for_each_piece(running_lane->block->lds,
                           [&](const Byte*, const Byte* global, Long bytes) {
                               if (checks_ && bytes > 0) {
                                   checks_->bounds.check(traffic, global, bytes);
                               }
                               total += bytes;
                           });
        if (counter_) counter_->count_tile(traffic, unit, total);
    }

    Machine* machine_ = nullptr;
    std::optional<Checks> checks_;
    std::optional<Counter> counter_;
    SharedStatistics* total_;
};

}  // namespace wavetile::detail::emulator
