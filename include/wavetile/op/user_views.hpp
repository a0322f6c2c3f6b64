// Three descriptors of the user's own as a problem, and what the planner and the kernels see of
// them.
#pragma once

#include <utility>

#include "wavetile/op/gemm_views.hpp"
#include "wavetile/op/operation_traits.hpp"
#include "wavetile/op/tiling.hpp"
#include "wavetile/problem/validation.hpp"
#include "wavetile/tile/global_matrix.hpp"

namespace wavetile {

/// D = A * transpose(B): `a` is m by k, `b` is n by k, and `d` is m by n. Each may have a batch
/// dimension in front; an operand without one is shared by the batch.
template <MatrixDescriptor A, MatrixDescriptor B, MatrixDescriptor D>
struct ViewProblem {
    A a;
    B b;
    D d;
};

template <class A, class B, class D>
ViewProblem(A, B, D) -> ViewProblem<A, B, D>;

namespace detail {

/// What the kernel is told of a view: nothing more if it folds, and otherwise the descriptor
/// itself.
template <class View>
using KernelView = Conditional<AffineDescriptor<View>, Affine, View>;

template <class View>
constexpr KernelView<View> kernel_view([[maybe_unused]] const View& view) {
    if constexpr (AffineDescriptor<View>) {
        return {};
    } else {
        return view;
    }
}

/// An axis whose step is the constant 1 says which side is contiguous. If the steps are known only
/// at run time, the columns are taken to be.
template <class View>
constexpr OperandTraits view_traits() {
    OperandTraits traits;
    if constexpr (AffineDescriptor<View>) {
        constexpr FoldFacts facts = Fold<View>::facts;
        const bool is_by_columns = facts.unit_axis == facts.first_axis[View::rank - 1] - 1;
        traits.order = traits.boxed_order =
            is_by_columns ? MatrixOrder::column_major : MatrixOrder::row_major;
        traits.is_contiguous = is_by_columns || facts.unit_axis < 0 ||
                               facts.unit_axis == facts.first_axis[View::rank] - 1;
        traits.can_be_row_major = !is_by_columns;
        traits.shape = folded_shape<View>;
        traits.shape.batch_axes = max(traits.shape.batch_axes, 1);
    }
    return traits;
}

/// The longest dimension of a view, or of any descriptor under it.
template <class View>
constexpr Long longest_dimension(const View& view) {
    Long longest = 0;
    for (const Long length : lengths(view)) longest = max(longest, length);
    if constexpr (requires { lengths(view.below); }) {
        longest = max(longest, longest_dimension(view.below));
    }
    return longest;
}

/// The kernel follows a view that does not fold with `int` indices.
template <class View>
Status check_index_range(const char* name, const View& view) {
    const Long longest = longest_dimension(view);
    if (AffineDescriptor<View> || longest <= int_max) return {};
    return Status::unsupported(
        "{} does not fold, so no dimension along its chain may exceed {}, but one is {}", name,
        int_max, longest);
}

template <class A, class B, class D>
struct ViewKind {
    static constexpr bool folds = AffineDescriptor<A> && AffineDescriptor<B> && AffineDescriptor<D>;

    static constexpr OperationTraits traits() {
        return {.a = view_traits<A>(),
                .b = view_traits<B>(),
                .output_order = folds ? view_traits<D>().order : MatrixOrder::row_major,
                .output_shape = view_traits<D>().shape};
    }

    /// Only the narrow loads can follow a view that does not fold.
    static constexpr Tiling tiling(Tiling wanted) {
        if (!folds) wanted.loads = Loads::narrow;
        return wanted;
    }
};

class FoldedViews : public Contraction {
public:
    static constexpr Array<const char*, 3> names{"a", "b", "d"};

    StridedTensors tensors() const {
        StridedTensors tensors{};
        for (int role = 0; role < 3; ++role) {
            tensors[role].lengths = {length(role, batch_side), length(role, column_side), 1, 1,
                                     length(role, row_side)};
        }
        return tensors;
    }

    bool can_repack() const override { return false; }
    AffineMatrix view(Role role, Long /*gemm*/, const StridedTensors& /*tensors*/) const override {
        return matrices_[role];
    }

    AffineMatrix coordinate(Side which, Long /*gemm*/, StridedTensors /*tensors*/) const override {
        AffineMatrix matrix = matrices_[result];
        matrix.origin.offset() = 0;
        for (const Side side : {batch_side, row_side, column_side}) {
            Long step = side == which ? 1 : 0;
            for (AffineAxis& axis : matrix.sides[side]) {
                axis.step.offset() = std::exchange(step, step * axis.length);
            }
        }
        return matrix;
    }

protected:
    Status validate_lengths(bool can_be_cut) const {
        for (int role = 0; role < 3; ++role) {
            FirstFailure check;
            for (const AffineSide& side : matrices_[role].sides) {
                Long size = 1;
                for (const AffineAxis& axis : side) {
                    check.range("the length of a view's axis", axis.length, 0);
                }
                for (const AffineAxis& axis : side) {
                    check.grow(size, "the length of a view's axis", axis.length, names[role]);
                }
            }
            WAVETILE_TRY(check.status());
        }
        WAVETILE_TRY(check_equal("a and d", "batches", length(first_operand, batch_side),
                                 length(result, batch_side)));
        WAVETILE_TRY(check_equal("b and d", "batches", length(second_operand, batch_side),
                                 length(result, batch_side)));
        WAVETILE_TRY(
            check_equal("a and d", "m", length(first_operand, row_side), length(result, row_side)));
        WAVETILE_TRY(check_equal("b and d", "n", length(second_operand, row_side),
                                 length(result, column_side)));
        WAVETILE_TRY(check_equal("a and b", "k", length(first_operand, column_side),
                                 length(second_operand, column_side)));
        const Array<Long, 3> sides{length(result, batch_side), length(result, row_side),
                                   length(result, column_side)};
        if (can_be_cut || fits_one_launch(sides)) return {};
        return Status::unsupported(
            "with a view that does not fold, {} by {} by {} is too large for one launch", sides[0],
            sides[1], sides[2]);
    }

    explicit FoldedViews(const Array<AffineMatrix, 3>& matrices) : matrices_(matrices) {
        for (AffineMatrix& matrix : matrices_) {
            if (matrix.sides[batch_side].count == 0) {
                matrix.sides[batch_side] = {1, {{{length(result, batch_side), {}}}}};
            }
        }
    }
    ~FoldedViews() = default;

private:
    Long length(int role, Side side) const { return matrices_[role].sides[side].length(); }

    static Status check_equal(const char* views, const char* size, Long left, Long right) {
        if (left == right) return {};
        return Status::invalid("{} disagree on {}: {} against {}", views, size, left, right);
    }

    Array<AffineMatrix, 3> matrices_;
};

template <class A, class B, class D>
class UserViews final : public FoldedViews {
public:
    explicit UserViews(const ViewProblem<A, B, D>& problem)
        : FoldedViews({matrix_of(problem.a), matrix_of(problem.b), matrix_of(problem.d)}),
          problem_(problem) {}

    Status validate() const {
        WAVETILE_TRY(validate_lengths(ViewKind<A, B, D>::folds));
        WAVETILE_TRY(check_index_range("a", problem_.a));
        WAVETILE_TRY(check_index_range("b", problem_.b));
        return check_index_range("d", problem_.d);
    }

    template <class Extras>
    Extras extras(const typename Extras::Functor& functor) const {
        return {
            {}, functor, kernel_view(problem_.a), kernel_view(problem_.b), kernel_view(problem_.d)};
    }

private:
    /// A view that does not fold is stood in for by a matrix that has only its lengths.
    template <class View>
    static AffineMatrix matrix_of(const View& view) {
        if constexpr (AffineDescriptor<View>) {
            return fold(view);
        } else {
            const auto sizes = lengths(view);
            AffineMatrix matrix{};
            for (int i = 0; i < View::rank; ++i) {
                matrix.sides[3 - View::rank + i] = {1, {{{sizes[i], {}}}}};
            }
            return matrix;
        }
    }

    ViewProblem<A, B, D> problem_;
};

}  // namespace detail

}  // namespace wavetile
