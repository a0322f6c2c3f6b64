// The staged main loop, which runs on every target. All waves load and all multiply. Three steps
// are under way at once: one is multiplied, the next goes from registers to LDS, and the one after
// that is in flight from global memory.
//
// A step's multiplies are shared out among its memory instructions and barriers, so that the matrix
// cores have work while the wave waits for those. With two passes and one stage of LDS:
//
//     read pass 1                   | first half of pass 0
//     barrier: the stage is free    |
//     write the next step, and load | second half of pass 0, first half of pass 1
//     barrier: the stage is full    |
//     read the next step's pass 0   | second half of pass 1
//
// With two stages the next step goes to the other one, and the first barrier is not needed.
#pragma once

#include "wavetile/arch/issue_order.hpp"
#include "wavetile/kernel/instance.hpp"
#include "wavetile/kernel/schedule.hpp"
#include "wavetile/tile/multiply.hpp"

namespace wavetile::detail {

template <MatrixInstruction Instruction, GemmInstance instance, class Loaders>
class StagedLoop {
public:
    using Sums = SumTile<Instruction, instance.m / instance.waves_m, instance.n / instance.waves_n>;

    /// The wave's sums start at this row and column of the block's tile.
    WAVETILE_DEVICE StagedLoop(Loaders& loaders, Byte* lds, int row, int column)
        : loaders_(loaders), lds_(lds), row_(row), column_(column) {}

    /// It loads two steps past the work, which is harmless and saves further copies of a step's
    /// code. No wave uses LDS any more when it returns.
    WAVETILE_DEVICE Sums run(const Work& work) {
        WAVETILE_NO_UNROLL
        for (int step = work.first_step; step < work.first_step + 2; ++step) {
            if (step > work.first_step) loaders_.store_to(lds_);
            loaders_.seek(step);
            loaders_.load();
        }
        arch::block_barrier();
        if constexpr (instance.reads_ahead) read(factors_, 0);

        Sums sums = Sums::zeros();
        // The inner loop is the hot one, and works out no global address.
        for (int step = work.first_step; step < work.end_step;) {
            int steady_steps = min(loaders_.seek(step + 2), work.end_step - step);
            step += steady_steps;
            WAVETILE_NO_UNROLL
            do {
                run_step(sums);
            } while (--steady_steps > 0);
        }
        if constexpr (instance.reads_ahead) arch::block_barrier();
        return sums;
    }

private:
    using Factors = FactorTile<Instruction, Sums::rows, Sums::columns, instance.k>;
    static constexpr int whole = Factors::multiply_count;
    static constexpr int half = whole / 2;

    WAVETILE_DEVICE void run_step(Sums& sums) {
        if constexpr (instance.reads_ahead) {
            step_reading_ahead(sums);
        } else if constexpr (Instruction::kind == Multiply::matrix_core) {
            step_reading_in_turn(sums);
        } else {
            // Plain multiply-adds take so long that there is nothing to hide.
            multiply_add(sums, a_tile(), b_tile());
            refill([] {});
        }
    }

    WAVETILE_DEVICE void step_reading_ahead(Sums& sums) {
        static_assert(Factors::passes >= 2);
        Factors next;
        WAVETILE_UNROLL
        for (int pass = 1; pass < Factors::passes - 1; ++pass) {
            read_while_multiplying<0, whole>(next, pass, factors_, sums);
            factors_ = next;
        }
        read_while_multiplying<0, half>(next, Factors::passes - 1, factors_, sums);
        refill([&] {
            factors_.multiply_into(sums, half, whole);
            next.multiply_into(sums, 0, half);
            interleave_refill<whole>(Iota<rounds_for(whole)>{});
        });
        read_while_multiplying<half, whole>(factors_, 0, next, sums);
    }

    /// For a step of one pass, or where the registers cannot hold two.
    WAVETILE_DEVICE void step_reading_in_turn(Sums& sums) {
        WAVETILE_UNROLL
        for (int pass = 0; pass < Factors::passes; ++pass) {
            read(factors_, pass);
            factors_.multiply_into(sums, 0, pass < Factors::passes - 1 ? whole : half);
            arch::hold_order();
        }
        refill([&] {
            factors_.multiply_into(sums, half, whole);
            interleave_refill<whole - half>(Iota<rounds_for(whole - half)>{});
        });
    }

    /// Puts the next step in LDS, and starts loading the one after it. The wave must have read all
    /// of this step.
    WAVETILE_DEVICE void refill(auto meanwhile) {
        if constexpr (instance.stages == 1) {
            arch::block_barrier();
        } else {
            stage_ = Loaders::stage_bytes - stage_;
        }
        arch::hold_order();
        loaders_.store_to(lds_ + stage_);
        loaders_.load();
        meanwhile();
        arch::hold_order();
        arch::block_barrier();
        arch::hold_order();
    }

    template <int first, int end>
    WAVETILE_DEVICE void read_while_multiplying(Factors& next, int pass, const Factors& ready,
                                                Sums& sums) const {
        read(next, pass);
        ready.multiply_into(sums, first, end);
        // The reads take the first half of the multiplies, and the second covers their latency.
        constexpr int rounds = min(Factors::read_count, ceil_div(end - first, 2));
        interleave_reads(Iota<rounds>{});
        arch::issue_next<arch::Issue::multiply, end - first - rounds>();
        arch::hold_order();
    }

    WAVETILE_HOST_DEVICE static constexpr int share(int total, int round, int rounds) {
        return ceil_div(total * (round + 1), rounds) - ceil_div(total * round, rounds);
    }

    WAVETILE_HOST_DEVICE static constexpr int rounds_for(int multiplies) {
        return min(multiplies, max(Loaders::write_count, Loaders::load_count));
    }

    template <int... round>
    WAVETILE_DEVICE static void interleave_reads(Sequence<round...>) {
        ((arch::issue_next<arch::Issue::lds_read,
                           share(Factors::read_count, round, sizeof...(round))>(),
          arch::issue_next<arch::Issue::multiply, 1>()),
         ...);
    }

    /// A load follows the write that frees its registers.
    template <int multiplies, int... round>
    WAVETILE_DEVICE static void interleave_refill(Sequence<round...>) {
        using enum arch::Issue;
        constexpr int rounds = sizeof...(round);
        ((arch::issue_next<lds_write, share(Loaders::write_count, round, rounds)>(),
          arch::issue_next<global_load, share(Loaders::load_count, round, rounds)>(),
          arch::issue_next<multiply, share(multiplies, round, rounds)>()),
         ...);
    }

    WAVETILE_DEVICE void read(Factors& factors, int pass) const {
        factors.read(a_tile(), b_tile(), pass);
    }
    WAVETILE_DEVICE auto a_tile() const {
        return Loaders::a_tile(lds_ + stage_).template rows_from<Sums::rows>(row_);
    }
    WAVETILE_DEVICE auto b_tile() const {
        return Loaders::b_tile(lds_ + stage_).template rows_from<Sums::columns>(column_);
    }

    Loaders& loaders_;
    Byte* lds_;
    int row_;
    int column_;
    /// In bytes, of the stage that is being read.
    int stage_ = 0;
    Factors factors_;
};

}  // namespace wavetile::detail
