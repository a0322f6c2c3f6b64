// A matrix in global memory, as kernels are given it.
#pragma once

#include "wavetile/tensor/fold.hpp"
#include "wavetile/tensor/matrix_map.hpp"

namespace wavetile {

/// A batch of matrices in a kernel's arguments.
struct GlobalMatrix {
    const void* data;
    detail::MatrixMap map;
};

/// On the host, for a kernel of the user's own. Each side must have fewer than 2^31 indices.
template <detail::AffineDescriptor View>
GlobalMatrix global_matrix(const void* data, const View& view) {
    detail::AffineMatrix matrix = detail::fold(view);
    matrix.simplify();
    return {data, detail::MatrixMap::of(matrix)};
}

namespace detail {

/// Stands where a descriptor could, and says that the `MatrixMap` alone gives the addresses.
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
