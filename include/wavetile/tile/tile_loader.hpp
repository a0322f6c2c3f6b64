// Carries a matrix's tiles from global memory, through registers, to LDS.
#pragma once

#include "wavetile/arch/expect.hpp"
#include "wavetile/tile/operand_tile.hpp"
#include "wavetile/tile/window.hpp"

namespace wavetile {

/// Loads `plan.rows` rows of a matrix, `plan.columns` columns at each step. Loading and storing are
/// separate calls, so that a load can be in flight while the step before it is multiplied.
///
/// A tile must span less than 1 GiB. With `plan.vector` above 1, the side that `plan.order` names
/// must be contiguous, and its length, the other strides and the address must be whole vectors.
/// Only the emulator checks these.
///
/// Only the stock kernels name a `Window`, for views with padding or with several axes to a side.
template <class T, CopyPlan plan, class Window = detail::NearWindow<T, plan, detail::MatrixShape{}>>
class TileLoader {
public:
    using Registers = RegisterTile<T, plan>;
    /// The layout that takes its writes with no bank conflict.
    using Lds = OperandTile<T, plan.rows, plan.columns, plan.by_rows() ? 1 : plan.vector>;

    /// Every lane of the block makes one. `matrix` must outlive it.
    WAVETILE_DEVICE TileLoader(const GlobalMatrix& matrix, int first_row, int batch = 0,
                               CallSite caller = {})
        : TileLoader(matrix, detail::Affine{}, first_row, batch, arch::thread_index()) {
        detail::arch::expect(has_whole_vectors(matrix.map),
                             "a TileLoader with vectors needs the side that its order names to be "
                             "contiguous, and whole vectors long",
                             caller);
        detail::arch::expect(is_within_reach(matrix.map),
                             "a TileLoader's tile must span less than 1 GiB", caller);
    }

    /// For the stock kernels. `thread` counts from 0 within the lanes that load.
    WAVETILE_DEVICE TileLoader(const GlobalMatrix& matrix, const auto& view, int first_row,
                               int batch, int thread)
        : origin_(Registers::origin_of(thread)),
          window_(matrix, view, {.batch = batch, .first_row = first_row, .lane = origin_}) {}

    /// Starts to load the columns from `step * plan.columns` on. Those past the matrix's end are
    /// zero. Rows past it hold values of no meaning.
    WAVETILE_DEVICE void load(int step, CallSite caller = {}) {
        seek(step);
        load_next(caller);
    }

    /// The same in two parts, for a loop with no address arithmetic. `seek` returns how many loads
    /// may follow before it is needed again.
    WAVETILE_DEVICE int seek(int step) { return window_.seek(step * plan.columns); }
    WAVETILE_DEVICE void load_next(CallSite caller = {}) {
        window_.load_and_advance(tile_, caller);
    }

    /// Writes what was last loaded. A barrier must follow before other lanes read it.
    WAVETILE_DEVICE void store_to(const SharedTile auto& lds, CallSite caller = {}) const {
        tile_.store_to(lds, origin_, caller);
    }

private:
    WAVETILE_DEVICE static bool has_whole_vectors(const detail::MatrixMap& map) {
        constexpr bool by_rows = plan.by_rows();
        const int length = by_rows ? map.columns() : map.rows();
        const Long stride = map.sides[by_rows ? detail::column_side : detail::row_side].strides[0];
        return plan.vector == 1 || length == 0 || (stride == 1 && length % plan.vector == 0);
    }

    WAVETILE_DEVICE static bool is_within_reach(const detail::MatrixMap& map) {
        const auto reach = [&](detail::Side side, int count) {
            return abs(map.sides[side].strides[0]) * max(count - 1, 0);
        };
        return reach(detail::row_side, min<int>(plan.rows, map.rows())) +
                   reach(detail::column_side, min<int>(plan.columns, map.columns())) <
               Long{detail::near_window_reach / sizeof(T)};
    }

    detail::LaneOrigin origin_;
    Window window_;
    Registers tile_;
};

}  // namespace wavetile
