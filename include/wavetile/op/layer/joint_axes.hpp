// The axes that several tensors share, as few and as long as their strides allow.
#pragma once

#include <optional>

#include "wavetile/op/layer/layer_binding.hpp"

namespace wavetile::detail {

static_assert(max_walk_axes == max_tensor_rank);

class JointAxes {
public:
    struct Axis {
        Long length = 1;
        WalkSide side = kept_side;
        /// For each tensor, in elements.
        Array<Long, max_elementwise_tensors> strides{};
    };

    /// The tensors are broadcast to `leader`, whose order in memory decides the axes' order. They
    /// must outlive this.
    WAVETILE_NOINLINE JointAxes(const BoundTensors& tensors, const TensorShape& leader,
                                AxisSet reduced)
        : tensors_(&tensors) {
        AxisSet placed;
        for (int turn = 0; turn < leader.rank; ++turn) {
            const int axis = innermost_of(leader, placed);
            placed.add(axis);
            Axis next{.length = leader.lengths[axis],
                      .side = reduced.contains(axis) ? reduced_side : kept_side};
            for (int i = 0; i < tensors.count; ++i) {
                next.strides[i] = tensors[i].shape.broadcast_stride(axis, leader.rank);
            }
            if (next.length != 1 && !join(next)) axes_[rank_++] = next;
        }
        rank_ = max(rank_, 1);
        for (int i = 0; i < tensors.count; ++i) origins_[i] = tensors[i].address();
    }

    int rank() const { return rank_; }
    /// Innermost first.
    const Axis& operator[](int axis) const { return axes_[axis]; }

    Long size(WalkSide side) const {
        Long elements = 1;
        for (int axis = 0; axis < rank_; ++axis) {
            if (axes_[axis].side == side) elements *= axes_[axis].length;
        }
        return elements;
    }

    /// Only `length` positions of an axis, from `first`.
    JointAxes sliced(int axis, Long first, Long length) const {
        JointAxes slice = *this;
        slice.axes_[axis].length = length;
        for (int i = 0; i < tensors_->count; ++i) {
            slice.origins_[i] += first * axes_[axis].strides[i] * unit_of(i);
        }
        return slice;
    }

    /// The innermost axis joined to the next, which is kept, if that continues it in each of the
    /// first `count` tensors. The others get no stride along the result.
    std::optional<JointAxes> folded(int count) const {
        JointAxes result = *this;
        Axis& joined = result.axes_[0];
        for (int i = 0; i < count; ++i) {
            if (axes_[1].strides[i] != joined.strides[i] * joined.length) return std::nullopt;
        }
        joined.length *= axes_[1].length;
        joined.side = kept_side;
        --result.rank_;
        for (int axis = 1; axis < result.rank_; ++axis) result.axes_[axis] = axes_[axis + 1];
        return result;
    }

    /// Whether each of the first `count` tensors can be accessed `width` elements at a time along
    /// the innermost axis, or is broadcast along it.
    WAVETILE_NOINLINE bool has_aligned_runs(int width, int count) const {
        for (int i = 0; i < count; ++i) {
            const BoundTensor& tensor = (*tensors_)[i];
            if (tensor.data == nullptr || axes_[0].strides[i] == 0) continue;
            const int alignment = min(width * tensor.bytes, widest_access_bytes);
            if (axes_[0].strides[i] != 1 || origins_[i] % alignment != 0) return false;
            for (int axis = 1; axis < rank_; ++axis) {
                if (axes_[axis].strides[i] * tensor.bytes % alignment != 0) return false;
            }
        }
        return true;
    }

    /// For runs of `width` elements, which divides the innermost axis's length.
    WAVETILE_NOINLINE LayerJob job(int width, const FunctorWords& functor) const {
        LayerJob job{};
        job.functor = functor;
        for (AxisWalk& walk : job.walks) walk.count = 1;
        for (int axis = rank_ - 1; axis >= 0; --axis) {
            const auto& [length, side, strides] = axes_[axis];
            const int run = axis == 0 ? width : 1;
            AxisWalk& walk = job.walks[side];
            for (int i = 0; i < tensors_->count; ++i) {
                job.operands[i].strides[side][walk.rank] = strides[i] * run * unit_of(i);
            }
            walk.lengths[walk.rank++] = LongDivisor::of(max<Long>(length / run, 1));
            walk.count *= length / run;
        }
        for (int i = 0; i < tensors_->count; ++i) {
            const BoundTensor& tensor = (*tensors_)[i];
            LayerOperand& operand = job.operands[i];
            operand.stand_in = tensor.stand_in;
            if (tensor.data == nullptr && tensor.bytes > 0) continue;
            operand.address = origins_[i];
            operand.step = axes_[0].strides[i] * unit_of(i);
        }
        return job;
    }

private:
    static int innermost_of(const TensorShape& shape, AxisSet placed) {
        int innermost = -1;
        // An axis that is broadcast says nothing about memory, and goes outside.
        const auto key = [&](int axis) {
            return static_cast<UnsignedLong>(shape.strides[axis] - 1);
        };
        for (int axis = shape.rank - 1; axis >= 0; --axis) {
            if (placed.contains(axis)) continue;
            if (innermost < 0 || key(axis) < key(innermost)) innermost = axis;
        }
        return innermost;
    }

    /// Lengthens the outermost axis of its side, if `outer` continues that one in every tensor.
    bool join(const Axis& outer) {
        int axis = rank_ - 1;
        while (axis >= 0 && axes_[axis].side != outer.side) --axis;
        if (axis < 0) return false;
        Axis& inner = axes_[axis];
        for (int i = 0; i < tensors_->count; ++i) {
            if (outer.strides[i] != inner.strides[i] * inner.length) return false;
        }
        inner.length *= outer.length;
        return true;
    }

    /// An `ElementOffset` counts elements, where the others count bytes.
    int unit_of(int tensor) const { return max((*tensors_)[tensor].bytes, 1); }

    const BoundTensors* tensors_;
    Array<Axis, max_tensor_rank> axes_{};
    int rank_ = 0;
    Array<Long, max_elementwise_tensors> origins_{};
};

}  // namespace wavetile::detail
