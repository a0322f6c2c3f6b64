// A tile on its way from global memory to LDS, spread over the registers of a group of lanes.
#pragma once

#include "wavetile/arch/thread.hpp"
#include "wavetile/tile/copy_plan.hpp"
#include "wavetile/tile/lds_tile.hpp"

namespace wavetile {

/// Where one lane's first load lies in the tile. Load (`i`, `j`) is `i * rows_per_pass` further
/// down and `j` further across.
struct LaneOrigin {
    int row;
    int column;
};

/// `thread` counts from 0 within the lanes that copy.
template <CopyPlan plan>
WAVETILE_DEVICE LaneOrigin lane_origin(int thread) {
    const auto lane = static_cast<Word>(thread);
    if constexpr (plan.by_rows()) {
        constexpr Word across = plan.lanes_across();
        return {.row = static_cast<int>(lane / across),
                .column = static_cast<int>(lane % across) * plan.vector};
    } else {
        constexpr Word down = plan.lanes_down();
        constexpr int column_loads = plan.column_loads();
        int group = static_cast<int>(lane / down);
        // Then the whole wave works on the same columns, and can locate them in scalar registers.
        if constexpr (down % plan.wave_size == 0) group = arch::wave_uniform(group);
        return {.row = static_cast<int>(lane % down) * plan.vector, .column = group * column_loads};
    }
}

template <class T, CopyPlan plan>
struct RegisterTile {
    static_assert(plan.divides_evenly(),
                  "the tile cannot be shared evenly among the lanes that load it");
    static constexpr int row_loads = plan.row_loads();
    static constexpr int column_loads = plan.column_loads();
    static constexpr int rows_per_pass = plan.rows_per_pass();
    static constexpr int vector = plan.vector;

    Array<Array<Vector<T, vector>, column_loads>, row_loads> loads;

    WAVETILE_DEVICE void store_to(const LdsTile<T, plan.rows, plan.columns>& tile,
                                  LaneOrigin origin, CallSite caller = {}) const {
        WAVETILE_UNROLL
        for (int i = 0; i < row_loads; ++i) {
            if constexpr (plan.by_rows()) {
                tile.store(loads[i][0], origin.row, origin.column, i * rows_per_pass, caller);
            } else {
                store_transposed(tile, origin, i, caller);
            }
        }
    }

private:
    WAVETILE_DEVICE void store_transposed(const auto& tile, LaneOrigin origin, int i,
                                          CallSite caller) const {
        constexpr int run = min(column_loads, widest_access_bytes / static_cast<int>(sizeof(T)));
        WAVETILE_UNROLL
        for (int row = 0; row < vector; ++row) {
            WAVETILE_UNROLL
            for (int first = 0; first < column_loads; first += run) {
                Vector<T, run> across{};
                WAVETILE_UNROLL
                for (int j = 0; j < run; ++j) across.set(j, loads[i][first + j].get(row));
                tile.store(across, origin.row, origin.column + first, i * rows_per_pass + row,
                           caller);
            }
        }
    }
};

}  // namespace wavetile
