// The kernel that finds all of layer norm's gradients in one sweep over packed rows. A block takes
// row after row, and each lane keeps the same columns, whose sums it holds in registers.
#pragma once

#include "wavetile/kernel/layer/layer_kernel.hpp"
#include "wavetile/kernel/layer/layer_norm_passes.hpp"
#include "wavetile/tile/block_merge.hpp"

namespace wavetile::detail {

template <class T, class Parameter, int lanes>
class RowGradientLane {
    using Pass = LayerNormGradientPass<T, Parameter>;
    using State = typename Pass::State;
    static constexpr int width = sizes_of(typename Pass::Held{}).width();
    static constexpr int run_bytes = width * stored_bytes<T>;
    static constexpr int slots = row_gradient_columns / width;
    /// Rows of floats leave no registers for it, but have twice the bytes in flight as it is.
    static constexpr bool loads_ahead = sizeof(T) < sizeof(float);
    enum { x_operand, dy_operand, scale_operand, dx_operand, mean_operand };

public:
    WAVETILE_DEVICE explicit RowGradientLane(const RowGradientJob& job)
        : job_(job),
          members_(1 << job.member_bits),
          member_(arch::thread_index() & (members_ - 1)) {}

    WAVETILE_DEVICE void run(Byte* lds) {
        const auto pass = job_.tensors.functor.as<Pass>();
        const auto merge = [&](State lower, State upper) { return pass.merge(lower, upper); };
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (!has(slot)) continue;
            scales_[slot].load(
                operand(scale_operand),
                operand(scale_operand).address + run_in(slot) * (width * stored_bytes<Parameter>));
            scales_[slot].spread(operand(scale_operand));
        }

        const int own_row = arch::thread_index() >> job_.member_bits;
        const int first_row = arch::block_index() * (lanes >> job_.member_bits) + own_row;
        const int own_turns = job_.turns - (first_row < job_.last_turn_rows ? 0 : 1);
        inputs_ = first_addresses<2>(x_operand, first_row, member_ * run_bytes);
        statistics_ = first_addresses<2>(mean_operand, first_row, 0);
        output_ = first_addresses<1>(dx_operand, first_row, member_ * run_bytes);
        Row next = loads_ahead ? load_next(own_turns > 0) : Row{};
        WAVETILE_NO_UNROLL
        for (int turn = 0; turn < job_.turns; ++turn) {
            const Row row = loads_ahead ? next : load_next(turn < own_turns);
            if constexpr (loads_ahead) next = load_next(turn + 1 < own_turns);
            // Rows take turns with the two halves of LDS, which saves a second barrier for each.
            Byte* const half = lds + (turn & 1) * (row_gradient_lds_bytes / 2);
            const State state = merge_neighbours(gather(row), members_, half, merge);
            if (turn < own_turns) store_next(row, pass.rewriter(state, row.known));
        }
        arch::block_barrier();

        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            // A larger block has one row at a time.
            if constexpr (lanes == layer_threads) {
                merge_across_lanes<lanes>(sums_[slot], members_, lanes, lds, merge);
            }
            if (own_row == 0 && has(slot)) store_sums(slot);
        }
    }

private:
    /// What lies past the last row or column is zeros, and adds nothing.
    struct Row {
        Array<ElementRun<T, width>, slots> x;
        Array<ElementRun<T, width>, slots> dy;
        typename Pass::Known known;
    };

    WAVETILE_DEVICE const LayerOperand& operand(int index) const {
        return job_.tensors.operands[index];
    }
    WAVETILE_DEVICE int run_in(int slot) const { return member_ + slot * members_; }
    WAVETILE_DEVICE int runs() const {
        return static_cast<int>(job_.tensors.walks[reduced_side].count);
    }
    WAVETILE_DEVICE bool has(int slot) const { return run_in(slot) < runs(); }

    template <int count>
    WAVETILE_DEVICE Array<Long, count> first_addresses(int first_operand, Long row,
                                                       int offset) const {
        Array<Long, count> addresses{};
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) {
            const LayerOperand& given = operand(first_operand + i);
            addresses[i] = given.address + row * given.strides[kept_side][0] + offset;
        }
        return addresses;
    }

    WAVETILE_DEVICE T* in_slot(Long address, int slot) const {
        return pointer_to<T>(address + static_cast<Word>(slot * members_ * run_bytes));
    }

    WAVETILE_DEVICE Row load_next(bool has_row) {
        Row row{};
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (!has_row || !has(slot)) continue;
            row.x[slot].load(in_slot(inputs_[x_operand], slot));
            row.dy[slot].load(in_slot(inputs_[dy_operand], slot));
        }
        WAVETILE_UNROLL
        for (int i = 0; i < row.known.size(); ++i) {
            // An absent mean is zero.
            if (!has_row || operand(mean_operand + i).address == 0) continue;
            row.known[i] =
                arch::load<arch::Space::global, 1>(pointer_to<const float>(statistics_[i])).get(0);
        }
        step_to_next_slot(inputs_, &operand(x_operand));
        step_to_next_slot(statistics_, &operand(mean_operand));
        return row;
    }

    WAVETILE_DEVICE State gather(const Row& row) {
        State state{};
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            WAVETILE_UNROLL
            for (int i = 0; i < width; ++i) {
                const float distance = row.x[slot][i] - row.known[Pass::mean];
                state.add(row.dy[slot][i] * scales_[slot][i], distance);
                sums_[slot][i].add(row.dy[slot][i], distance * row.known[Pass::inverse_deviation]);
            }
        }
        return state;
    }

    WAVETILE_DEVICE void store_next(const Row& row, const StandardiserGradient& gradient) {
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (!has(slot)) continue;
            Array<float, width> dx{};
            WAVETILE_UNROLL
            for (int i = 0; i < width; ++i) {
                dx[i] = gradient(row.x[slot][i], row.dy[slot][i], scales_[slot][i]);
            }
            arch::store<arch::Space::global>(in_slot(output_[0], slot), arch::narrow_all<T>(dx));
        }
        step_to_next_slot(output_, &operand(dx_operand));
    }

    WAVETILE_DEVICE void store_sums(int slot) const {
        Array<float, width> weighted{};
        Array<float, width> plain{};
        WAVETILE_UNROLL
        for (int i = 0; i < width; ++i) {
            weighted[i] = sums_[slot][i].weighted;
            plain[i] = sums_[slot][i].plain;
        }
        float* const first =
            job_.sums + (Long{arch::block_index()} * 2 * runs() + run_in(slot)) * width;
        arch::store<arch::Space::global>(first, arch::narrow_all<float>(weighted));
        arch::store<arch::Space::global>(first + runs() * width, arch::narrow_all<float>(plain));
    }

    const RowGradientJob& job_;
    int members_;
    int member_;
    /// Of the lane's first run in the next row that it loads, and that it stores.
    Array<Long, 2> inputs_{};
    Array<Long, 2> statistics_{};
    Array<Long, 1> output_{};
    Array<ElementRun<Parameter, width>, slots> scales_{};
    Array<Array<State, width>, slots> sums_{};
};

template <class T, class Parameter, int lanes>
struct RowGradientKernel : LayerKernel<RowGradientJob, lanes, row_gradient_lds_bytes> {
    static constexpr int blocks_per_unit = long_row_threads / lanes;

    WAVETILE_DEVICE static void run(const RowGradientJob& job, Byte* lds) {
        begin_in_order();
        RowGradientLane<T, Parameter, lanes>(job).run(lds);
    }
};

}  // namespace wavetile::detail
