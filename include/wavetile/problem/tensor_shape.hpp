// A strided tensor's lengths, as a value, and sets of its axes.
#pragma once

#include <initializer_list>

#include "wavetile/problem/channel_order.hpp"
#include "wavetile/problem/validation.hpp"

namespace wavetile {

inline constexpr int max_tensor_rank = 6;

/// `{0, 2, 3}`. Axes count from 0, outermost first.
class AxisSet {
public:
    constexpr AxisSet() = default;
    constexpr AxisSet(std::initializer_list<int> axes) {
        for (const int axis : axes) add(axis);
    }

    constexpr void add(int axis) {
        if (is_within(axis, max_tensor_rank)) bits_ |= 1U << axis;
        least_ = min(least_, axis);
        greatest_ = max(greatest_, axis);
    }
    constexpr bool contains(int axis) const {
        return is_within(axis, max_tensor_rank) && (bits_ >> axis & 1) != 0;
    }

    /// The axes of a tensor of this rank that are not in the set.
    constexpr AxisSet others(int rank) const {
        AxisSet rest;
        for (int axis = 0; axis < min(rank, max_tensor_rank); ++axis) {
            if (!contains(axis)) rest.add(axis);
        }
        return rest;
    }

    Status check_within(int rank) const {
        if (least_ >= 0 && greatest_ < rank) return {};
        return Status::invalid("axes has {}, but the tensor has {} axes, which count from 0",
                               least_ < 0 ? least_ : greatest_, rank);
    }

private:
    Word bits_ = 0;
    /// Of all that were added, so that `check_within` can name one that no tensor has.
    int least_ = 0;
    int greatest_ = -1;
};

/// The default is a scalar.
struct TensorShape {
    using Dimensions = Array<Long, max_tensor_rank>;

    int rank = 0;
    Dimensions lengths{};
    /// In elements.
    Dimensions strides{};

    /// Row-major, with no gaps.
    static constexpr TensorShape packed(std::initializer_list<Long> lengths) {
        return images(lengths, ChannelOrder::channels_first);
    }

    /// The lengths are batch, channel and then the image's, whatever the order in memory.
    static constexpr TensorShape images(std::initializer_list<Long> lengths, ChannelOrder order) {
        TensorShape shape{.rank = static_cast<int>(lengths.size())};
        for (int axis = 0; axis < shape.stored_rank(); ++axis) {
            shape.lengths[axis] = lengths.begin()[axis];
            // These only rank the axes, for `repacked`.
            shape.strides[axis] =
                axis == 1 && order == ChannelOrder::channels_last ? 1 : max_tensor_rank + 1 - axis;
        }
        return shape.repacked();
    }

    /// The same elements, with the old axis `order[i]` as axis `i`. If `order` does not have each
    /// axis once, no operation accepts the result.
    constexpr TensorShape permuted(std::initializer_list<int> order) const {
        const AxisSet named(order);
        if (static_cast<int>(order.size()) != stored_rank()) return {.rank = -1};
        for (int axis = 0; axis < stored_rank(); ++axis) {
            if (!named.contains(axis)) return {.rank = -1};
        }
        TensorShape shape{.rank = rank};
        for (int axis = 0; axis < stored_rank(); ++axis) {
            shape.lengths[axis] = lengths[order.begin()[axis]];
            shape.strides[axis] = strides[order.begin()[axis]];
        }
        return shape;
    }

    /// With length 1 on `axes` and no gaps. The other axes keep their order in memory.
    constexpr TensorShape reduced(AxisSet axes) const {
        TensorShape shape = *this;
        for (int axis = 0; axis < stored_rank(); ++axis) {
            if (axes.contains(axis)) shape.lengths[axis] = 1;
        }
        return shape.repacked();
    }

    /// The same lengths and the same order in memory, with no gaps.
    constexpr TensorShape repacked() const {
        TensorShape shape = *this;
        for (int axis = 0; axis < stored_rank(); ++axis) {
            // Unsigned, since lengths that overflow are for `validate` to report.
            UnsignedLong stride = 1;
            for (int other = 0; other < stored_rank(); ++other) {
                const bool is_inside = strides[other] < strides[axis] ||
                                       (strides[other] == strides[axis] && other > axis);
                if (is_inside) stride *= max<Long>(lengths[other], 1);
            }
            shape.strides[axis] = static_cast<Long>(stride);
        }
        return shape;
    }

    // The rest is meaningful only once `validate` has accepted the shape.

    constexpr Long size() const {
        Long elements = 1;
        for (int axis = 0; axis < rank; ++axis) elements *= lengths[axis];
        return elements;
    }

    /// Elements from the first to the last, gaps included.
    constexpr Long span() const {
        Long last = 0;
        for (int axis = 0; axis < rank; ++axis) last += (lengths[axis] - 1) * strides[axis];
        return size() == 0 ? 0 : last + 1;
    }

    /// The stride along an axis of a tensor of `wider_rank` that this one is broadcast to. As in
    /// NumPy, the last axes line up.
    constexpr Long broadcast_stride(int axis, int wider_rank) const {
        const int own = axis - (wider_rank - rank);
        return own < 0 || lengths[own] == 1 ? 0 : strides[own];
    }

private:
    constexpr int stored_rank() const { return min(rank, max_tensor_rank); }
};

/// `name` is for the message.
WAVETILE_NOINLINE inline Status validate(const TensorShape& shape, const char* name) {
    if (shape.rank < 0) {
        return Status::invalid("{} has rank {}; `permuted` must be given each axis once", name,
                               shape.rank);
    }
    if (shape.rank > max_tensor_rank) {
        return Status::invalid("{} has {} axes, but may have at most {}", name, shape.rank,
                               max_tensor_rank);
    }
    Long size = 1;
    for (int axis = 0; axis < shape.rank; ++axis) {
        const Long length = shape.lengths[axis];
        if (length < 0) return Status::invalid("{} has length {} on axis {}", name, length, axis);
        if (length > detail::size_limit / size) {
            return Status::invalid("{} has length {} on axis {}, which makes its size overflow",
                                   name, length, axis);
        }
        size *= max<Long>(length, 1);
    }
    for (int axis = 0; axis < shape.rank; ++axis) {
        const Long most = detail::size_limit / max<Long>(shape.lengths[axis], 1);
        if (!is_within(shape.strides[axis], most + 1)) {
            return Status::invalid("{} has stride {} on axis {}, but it must be from 0 to {}", name,
                                   shape.strides[axis], axis, most);
        }
    }
    return {};
}

namespace detail {

/// For a tensor that is written, whose elements must not share memory.
WAVETILE_NOINLINE inline Status validate_output(const TensorShape& shape, const char* name) {
    WAVETILE_TRY(validate(shape, name));
    const int axis =
        overlapping_dimension(shape.lengths.begin(), shape.strides.begin(), shape.rank);
    if (axis < 0) return {};
    return Status::invalid("{} has stride {} on axis {}, which makes its elements overlap", name,
                           shape.strides[axis], axis);
}

}  // namespace detail

}  // namespace wavetile
