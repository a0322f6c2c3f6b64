// A matrix in global memory, as kernels are given it.
#pragma once

#include "wavetile/tensor/fold.hpp"
#include "wavetile/tensor/matrix_map.hpp"

namespace wavetile {

namespace detail {

/// `TileLoader` and `store_sums` follow one axis on each side, and look for no padding.
template <class View>
concept PlainMatrix = AffineDescriptor<View> && folded_shape<View>.batch_axes <= 1 &&
                      folded_shape<View>.row_axes == 1 && folded_shape<View>.column_axes == 1 &&
                      folded_shape<View>.bounds == 0;

}  // namespace detail

/// A matrix, or a batch of them, that a kernel reads. It is plain data for the kernel's arguments.
struct GlobalMatrix {
    const void* data;
    detail::MatrixMap map;
};

/// The same for one that a kernel writes.
template <class T>
struct OutputMatrix {
    T* data;
    detail::MatrixMap map;
};

/// On the host. The view is (row, column) or (batch, row, column), each shorter than 2^31.
template <MatrixDescriptor View>
GlobalMatrix global_matrix(const void* data, const View& view) {
    static_assert(detail::PlainMatrix<View>,
                  "a kernel's matrix must have one stride for each dimension: no pad, merge, "
                  "swizzle or transform of your own");
    detail::AffineMatrix matrix = detail::fold(view);
    matrix.simplify();
    return {data, detail::MatrixMap::of(matrix)};
}

template <class T, MatrixDescriptor View>
OutputMatrix<T> output_matrix(T* data, const View& view) {
    return {data, global_matrix(data, view).map};
}

namespace detail {

/// The stock kernels are given this in place of a descriptor that folds: its `MatrixMap` alone
/// gives the addresses.
struct Affine {};

/// The elements of a `NearWindow`'s tile must lie within this many bytes of its first.
inline constexpr Word near_window_reach = 1U << 30;

/// Through a descriptor of (row, column) or (batch, row, column).
template <MatrixDescriptor View>
WAVETILE_DEVICE Location<Long> locate_element(const View& view, int batch, int row, int column) {
    if constexpr (View::rank == 2) {
        return view.template locate<Long>(Array{row, column});
    } else {
        return view.template locate<Long>(Array{batch, row, column});
    }
}

}  // namespace detail

}  // namespace wavetile
