// Folds a descriptor's chain of transforms into an `AffineMatrix`, on the host. Whether that is
// possible, and the shape of the result, are known from the descriptor's type.
#pragma once

#include "wavetile/tensor/affine_matrix.hpp"
#include "wavetile/tensor/regroup.hpp"
#include "wavetile/tensor/transforms.hpp"

namespace wavetile::detail {

/// A fold in progress: the axes of all dimensions in one list, outermost first.
struct AxisList {
    static constexpr int capacity = 3 * max_axes;
    int count = 0;
    Array<AffineAxis, capacity> axes;
    Displacement origin{};
    int bounds = 0;
    Array<Long, max_bounds> limits{};

    /// Memory itself: one axis with a step of one element.
    AxisList() : count(1) { axes[0] = {.length = 0, .step = {{1}}}; }

    WAVETILE_NOINLINE void embed(int at, Long start, const Axis<Long, Long>* parts,
                                 int part_count) {
        const Displacement step = axes[at].step;
        origin.add(step, start);
        __builtin_memmove(&axes[at] + part_count, &axes[at] + 1,
                          (count - at - 1) * sizeof(AffineAxis));
        count += part_count - 1;
        for (int i = 0; i < part_count; ++i) {
            axes[at + i] = {.length = parts[i].length, .step = {}};
            axes[at + i].step.add(step, parts[i].step);
        }
    }

    WAVETILE_NOINLINE void pad(int at, Long before, Long after) {
        AffineAxis& axis = axes[at];
        axis.step.position(bounds) = 1;
        limits[bounds++] = axis.length;
        origin.add(axis.step, -before);
        axis.length += before + after;
    }

    WAVETILE_NOINLINE void reorder(const int* order) {
        const Array<AffineAxis, capacity> old = axes;
        for (int i = 0; i < count; ++i) axes[i] = old[order[i]];
    }

    WAVETILE_NOINLINE AffineMatrix matrix(const MatrixShape& shape) const {
        AffineMatrix result{.sides = {}, .origin = origin, .bounds = bounds, .limits = limits};
        result.sides[batch_side].count = shape.batch_axes;
        result.sides[row_side].count = shape.row_axes;
        result.sides[column_side].count = shape.column_axes;
        int next = count;
        for (int side = column_side; side >= batch_side; --side) {
            for (AffineAxis& axis : result.sides[side]) axis = axes[--next];
        }
        return result;
    }
};

/// One of a descriptor's `rank` dimensions is replaced by `parts` others.
struct Replacement {
    int dimension;
    int rank;
    int parts = 1;
    /// The part whose step is the constant 1, or -1.
    int unit_part = 0;
    int new_bounds = 0;
};

/// What a descriptor's type says about its fold.
struct FoldFacts {
    bool is_affine = false;
    int bounds = 0;
    /// Dimension `d` is made of the list's axes from `first_axis[d]` up to `first_axis[d + 1]`.
    Array<int, AxisList::capacity + 1> first_axis{};

    /// The axis whose step is one element by its very type, or -1.
    int unit_axis = -1;

    constexpr int axes_of(int dimension) const {
        return first_axis[dimension + 1] - first_axis[dimension];
    }

    /// A merged dimension cannot be transformed again without dividing, which is not affine.
    constexpr FoldFacts after(const Replacement& replacement) const {
        const auto [dimension, rank, parts, unit_part, new_bounds] = replacement;
        if (!is_affine || axes_of(dimension) != 1 || bounds + new_bounds > max_bounds ||
            first_axis[rank] + parts - 1 > AxisList::capacity) {
            return {};
        }
        FoldFacts next = *this;
        next.bounds += new_bounds;
        if (unit_axis > first_axis[dimension]) next.unit_axis += parts - 1;
        if (unit_axis == first_axis[dimension]) {
            next.unit_axis = unit_part < 0 ? -1 : unit_axis + unit_part;
        }
        for (int i = 0; i < parts; ++i) next.first_axis[dimension + i] = first_axis[dimension] + i;
        for (int d = dimension + 1; d <= rank; ++d) {
            next.first_axis[d + parts - 1] = first_axis[d] + parts - 1;
        }
        return next;
    }
};

/// Each kind of descriptor that folds has a specialisation, whose `into` repeats its chain on a
/// list. Swizzles and users' own transforms have none.
template <class Described>
struct Fold {
    static constexpr FoldFacts facts{};
};

template <class... Axes>
constexpr int unit_part() {
    int part = 0, found = -1;
    ((found = OneOf<decltype(Axes::step), Constant<1>> ? part : found, ++part), ...);
    return found;
}

template <class Axes, int... parts>
void embed_tuple(AxisList& list, int at, Long start, const Axes& axes, Sequence<parts...>) {
    const Axis<Long, Long> plain[] = {{get<parts>(axes).length, get<parts>(axes).step}...};
    list.embed(at, start, plain, sizeof...(parts));
}

template <class... Axes>
struct Fold<Strided<Axes...>> {
    static constexpr FoldFacts facts =
        FoldFacts{.is_affine = true, .first_axis = {0, 1}, .unit_axis = 0}.after(
            {.dimension = 0,
             .rank = 1,
             .parts = sizeof...(Axes),
             .unit_part = unit_part<Axes...>()});

    static void into(AxisList& list, const Strided<Axes...>& descriptor) {
        embed_tuple(list, 0, 0, descriptor.axes, Iota<sizeof...(Axes)>{});
    }
};

template <class Below, int dimension, class Start, class... Axes>
struct Fold<Transformed<Below, dimension, Embed<Start, Axes...>>> {
    static constexpr FoldFacts facts =
        Fold<Below>::facts.after({.dimension = dimension,
                                  .rank = Below::rank,
                                  .parts = sizeof...(Axes),
                                  .unit_part = unit_part<Axes...>()});

    static void into(AxisList& list, const auto& descriptor) {
        Fold<Below>::into(list, descriptor.below);
        embed_tuple(list, facts.first_axis[dimension], descriptor.mapping.start,
                    descriptor.mapping.axes, Iota<sizeof...(Axes)>{});
    }
};

template <class Below, int dimension, class... Extents>
struct Fold<Transformed<Below, dimension, Pad<Extents...>>> {
    static constexpr FoldFacts facts =
        Fold<Below>::facts.after({.dimension = dimension, .rank = Below::rank, .new_bounds = 1});

    static void into(AxisList& list, const auto& descriptor) {
        Fold<Below>::into(list, descriptor.below);
        list.pad(facts.first_axis[dimension], descriptor.mapping.before, descriptor.mapping.after);
    }
};

/// Works out a regrouping's new order of axes, a group at a time.
struct Reordering {
    FoldFacts facts;
    Array<int, AxisList::capacity> order{};
    int rank = 0;

    template <int... dimensions>
    constexpr void append(const FoldFacts& below, Dims<dimensions...>) {
        int next = facts.first_axis[rank];
        for (const int dimension : Array{dimensions...}) {
            for (int i = 0; i < below.axes_of(dimension); ++i) {
                order[next] = below.first_axis[dimension] + i;
                if (order[next] == below.unit_axis) facts.unit_axis = next;
                ++next;
            }
        }
        facts.first_axis[++rank] = next;
    }
};

template <class Below, class... Groups>
struct Fold<Regrouped<Below, Groups...>> {
    static constexpr Reordering reordering = [] {
        Reordering result{.facts = Fold<Below>::facts};
        if (result.facts.is_affine) (result.append(Fold<Below>::facts, Groups{}), ...);
        return result;
    }();
    static constexpr FoldFacts facts = reordering.facts;

    static void into(AxisList& list, const auto& descriptor) {
        Fold<Below>::into(list, descriptor.below);
        list.reorder(reordering.order.begin());
    }
};

template <MatrixDescriptor Matrix>
inline constexpr MatrixShape folded_shape{
    .batch_axes = Matrix::rank == 3 ? Fold<Matrix>::facts.axes_of(0) : 0,
    .row_axes = Fold<Matrix>::facts.axes_of(Matrix::rank - 2),
    .column_axes = Fold<Matrix>::facts.axes_of(Matrix::rank - 1),
    .bounds = Fold<Matrix>::facts.bounds};

template <class Matrix>
concept AffineDescriptor =
    MatrixDescriptor<Matrix> && Fold<Matrix>::facts.is_affine &&
    folded_shape<Matrix>.batch_axes <= max_axes && folded_shape<Matrix>.row_axes <= max_axes &&
    folded_shape<Matrix>.column_axes <= max_axes;

/// Not yet simplified: it has one axis for each of the chain's.
template <AffineDescriptor Matrix>
AffineMatrix fold(const Matrix& descriptor) {
    AxisList list;
    Fold<Matrix>::into(list, descriptor);
    return list.matrix(folded_shape<Matrix>);
}

}  // namespace wavetile::detail
