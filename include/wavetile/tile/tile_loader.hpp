// Carries a matrix's tiles from global memory, through registers, to LDS.
#pragma once

#include "wavetile/tile/operand_tile.hpp"
#include "wavetile/tile/window.hpp"

namespace wavetile {

/// It shows `plan.rows` rows, and goes along them in steps of `plan.columns`. Loading and storing
/// are apart, so that a load can be in flight while the step before it is multiplied.
///
/// The default `Window` is for a matrix with one axis to a side. With `plan.vector` above 1, the
/// contiguous side's length, the other's stride and the address must be whole vectors.
template <class T, CopyPlan plan, class Window = detail::NearWindow<T, plan, detail::MatrixShape{}>>
class TileLoader {
public:
    using Registers = RegisterTile<T, plan>;
    /// The layout that takes its writes with no bank conflict.
    using Lds = OperandTile<T, plan.rows, plan.columns, plan.by_rows() ? 1 : plan.vector>;

    /// For the whole block. `matrix` must outlive the loader.
    WAVETILE_DEVICE TileLoader(const GlobalMatrix& matrix, int first_row, int batch = 0)
        : TileLoader(matrix, detail::Affine{}, first_row, batch, arch::thread_index()) {}

    /// `thread` counts from 0 within the lanes that load.
    WAVETILE_DEVICE TileLoader(const GlobalMatrix& matrix, const auto& view, int first_row,
                               int batch, int thread)
        : origin_(Registers::origin_of(thread)),
          window_(matrix, view, {.batch = batch, .first_row = first_row, .lane = origin_}) {}

    /// Columns past the matrix's end are zero. Rows past it hold values of no meaning.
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

    WAVETILE_DEVICE void store_to(const SharedTile auto& lds, CallSite caller = {}) const {
        tile_.store_to(lds, origin_, caller);
    }

private:
    detail::LaneOrigin origin_;
    Window window_;
    Registers tile_;
};

}  // namespace wavetile
