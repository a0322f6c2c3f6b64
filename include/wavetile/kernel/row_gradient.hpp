// The kernel that finds all of layer norm's gradients in one sweep over packed rows. A block takes
// row after row, and each lane keeps the same columns, whose sums it holds in registers.
#pragma once

#include "wavetile/kernel/layer_kernel.hpp"
#include "wavetile/kernel/layer_norm_passes.hpp"
#include "wavetile/tile/block_merge.hpp"

namespace wavetile::detail {

template <class T, class Parameter, int lanes>
class RowGradientLane {
    using Pass = LayerNormGradientPass<T, Parameter>;
    using State = typename Pass::State;
    static constexpr int width = sizes_of(typename Pass::Held{}).width();
    static constexpr int slots = row_gradient_columns / width;
    /// Rows of floats leave no registers for it, but have twice the bytes in flight as it is.
    static constexpr bool loads_ahead = sizeof(T) < sizeof(float);
    enum { x_operand, dy_operand, scale_operand, dx_operand, mean_operand };

public:
    WAVETILE_DEVICE explicit RowGradientLane(const RowGradientJob& job)
        : job_(job),
          members_(1 << job.member_bits),
          member_(arch::thread_index() & (members_ - 1)),
          rows_(job.tensors.walks[kept_side].count) {}

    WAVETILE_DEVICE void run(Byte* lds) {
        const auto pass = job_.tensors.functor.as<Pass>();
        const auto merge = [&](State lower, State upper) { return pass.merge(lower, upper); };
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (!has(slot)) continue;
            scales_[slot].load(operand(scale_operand), address_of(scale_operand, 0, slot));
            scales_[slot].spread(operand(scale_operand));
        }

        const int own_row = arch::thread_index() >> job_.member_bits;
        const Long first = Long{arch::block_index()} * (lanes >> job_.member_bits);
        Row next = loads_ahead ? load(first + own_row) : Row{};
        // Rows take turns with the two halves of LDS, which saves a second barrier for each.
        int half = 0;
        WAVETILE_NO_UNROLL
        for (Long index = first + own_row; index - own_row < rows_; index += job_.row_step) {
            const Row row = loads_ahead ? next : load(index);
            if constexpr (loads_ahead) next = load(index + job_.row_step);
            const State state = merge_neighbours<lanes>(gather(row), members_, lds + half, merge);
            half ^= row_gradient_lds_bytes / 2;
            if (index < rows_) store(index, row, pass.rewriter(state, row.known));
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

    WAVETILE_DEVICE Long address_of(int index, Long row) const {
        return operand(index).address + row * operand(index).strides[kept_side][0];
    }
    WAVETILE_DEVICE Long address_of(int index, Long row, int slot) const {
        const int bytes = index == scale_operand ? stored_bytes<Parameter> : stored_bytes<T>;
        return address_of(index, row) + run_in(slot) * (width * bytes);
    }

    WAVETILE_DEVICE Row load(Long index) const {
        Row row{};
        if (index >= rows_) return row;
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (!has(slot)) continue;
            row.x[slot].load(pointer_to<const T>(address_of(x_operand, index, slot)));
            row.dy[slot].load(pointer_to<const T>(address_of(dy_operand, index, slot)));
        }
        WAVETILE_UNROLL
        for (int i = 0; i < row.known.size(); ++i) {
            ElementRun<float, 1> statistic{};
            statistic.load(operand(mean_operand + i), address_of(mean_operand + i, index));
            row.known[i] = statistic[0];
        }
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

    WAVETILE_DEVICE void store(Long index, const Row& row,
                               const StandardiserGradient& gradient) const {
        WAVETILE_UNROLL
        for (int slot = 0; slot < slots; ++slot) {
            if (!has(slot)) continue;
            Array<float, width> dx{};
            WAVETILE_UNROLL
            for (int i = 0; i < width; ++i) {
                dx[i] = gradient(row.x[slot][i], row.dy[slot][i], scales_[slot][i]);
            }
            arch::store<arch::Space::global>(pointer_to<T>(address_of(dx_operand, index, slot)),
                                             arch::narrow_all<T>(dx));
        }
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
    Long rows_;
    Array<ElementRun<Parameter, width>, slots> scales_{};
    Array<Array<State, width>, slots> sums_{};
};

template <class T, class Parameter, int lanes>
struct RowGradientKernel : LayerKernel<RowGradientJob, lanes, row_gradient_lds_bytes> {
    static constexpr int blocks_per_unit = long_row_threads / lanes;

    WAVETILE_DEVICE static void run(const RowGradientJob& job, Byte* lds) {
        begin_in_order(false);
        RowGradientLane<T, Parameter, lanes>(job).run(lds);
    }
};

}  // namespace wavetile::detail
