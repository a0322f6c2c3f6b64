// A tile on its way from global memory to LDS, spread over the registers of a group of lanes.
#pragma once

#include "wavetile/arch/memory.hpp"
#include "wavetile/arch/pick_elements.hpp"
#include "wavetile/arch/thread.hpp"
#include "wavetile/tile/copy_plan.hpp"
#include "wavetile/tile/shared_tile.hpp"

namespace wavetile {

namespace detail {

/// Where one lane's first load lies in the tile. Load (`i`, `j`) is `i * rows_per_pass` further
/// down and `j` further across.
struct LaneOrigin {
    int row;
    int column;
};

}  // namespace detail

/// One lane's share of the tile, as `plan` deals it out. A `TileLoader` fills it.
template <class T, CopyPlan plan>
struct RegisterTile {
    static_assert(is_power_of_two(plan.vector) && plan.vector * sizeof(T) <= widest_access_bytes,
                  "a lane's vector must be a power of two, and at most 16 bytes");
    static_assert(plan.divides_evenly(),
                  "the tile cannot be shared evenly among the lanes that load it");
    static constexpr int rows = plan.rows;
    static constexpr int columns = plan.columns;
    static constexpr int row_loads = plan.row_loads();
    static constexpr int column_loads = plan.column_loads();
    static constexpr int rows_per_pass = plan.rows_per_pass();
    static constexpr int vector = plan.vector;
    static constexpr int chunk_elements = widest_access_bytes / sizeof(T);
    /// Elements of one write to LDS.
    static constexpr int write_length = plan.by_rows() ? vector : min(column_loads, chunk_elements);
    /// Instructions, for each lane.
    static constexpr int load_count = row_loads * column_loads;
    static constexpr int write_count = load_count * vector / write_length;

    Array<Array<Vector<T, vector>, column_loads>, row_loads> loads;

    /// `thread` counts from 0 within the lanes that copy.
    WAVETILE_HOST_DEVICE static constexpr detail::LaneOrigin place_of(Word thread) {
        if constexpr (plan.by_rows()) {
            constexpr Word across = plan.lanes_across();
            return {.row = static_cast<int>(thread / across),
                    .column = static_cast<int>(thread % across) * vector};
        } else {
            constexpr Word band = plan.lanes_down() * sharers;
            const Word row = thread % band / (run_down * sharers) * run_down + thread % run_down;
            const Word group = thread / band * sharers + thread / run_down % sharers;
            return {.row = static_cast<int>(row) * vector,
                    .column = static_cast<int>(group) * column_loads};
        }
    }

    /// Calls `visit(thread, row, column)` for every element, on the host.
    static constexpr void for_each_holder(auto visit) {
        const int height = plan.by_rows() ? 1 : vector;
        const int width = plan.by_rows() ? vector : column_loads;
        for (int thread = 0; thread < plan.threads; ++thread) {
            const detail::LaneOrigin origin = place_of(thread);
            for (int i = 0; i < row_loads * height * width; ++i) {
                visit(thread,
                      origin.row + i / (height * width) * rows_per_pass + i / width % height,
                      origin.column + i % width);
            }
        }
    }

    /// `place_of` in a kernel. All lanes of the wave call it together.
    WAVETILE_DEVICE static detail::LaneOrigin origin_of(int thread) {
        detail::LaneOrigin origin = place_of(thread);
        // Then the whole wave works on the same columns, and can locate them in scalar registers.
        if constexpr (!plan.by_rows() && run_down % plan.wave_size == 0) {
            origin.column = arch::wave_uniform(origin.column / column_loads) * column_loads;
        }
        return origin;
    }

    template <SharedTile Tile>
    WAVETILE_DEVICE void store_to(const Tile& tile, detail::LaneOrigin origin,
                                  CallSite caller = {}) const {
        static_assert(OneOf<typename Tile::Element, T> && Tile::rows == plan.rows &&
                          Tile::columns == plan.columns,
                      "the tile in LDS must have the register tile's type and size");
        WAVETILE_UNROLL
        for (int i = 0; i < row_loads; ++i) {
            if constexpr (plan.by_rows()) {
                arch::store<arch::Space::lds>(tile.at(origin.row, origin.column, i * rows_per_pass),
                                              loads[i][0], caller);
            } else {
                store_transposed(tile, origin, i, caller);
            }
        }
    }

private:
    /// When a transposing lane writes less than 16 bytes, `sharers` lanes fill one chunk of LDS,
    /// and they cover the banks only if they write in the same phase. So `run_down` lanes go down
    /// the tile, the next `run_down` take the next part of the same chunks, and so on.
    static constexpr int sharers = gcd(max(chunk_elements / write_length, 1), plan.lanes_across());
    static constexpr int run_down = sharers == 1 ? plan.lanes_down() : gcd(plan.lanes_down(), 8);

    WAVETILE_DEVICE void store_transposed(const auto& tile, detail::LaneOrigin origin, int i,
                                          CallSite caller) const {
        WAVETILE_UNROLL
        for (int row = 0; row < vector; ++row) {
            WAVETILE_UNROLL
            for (int first = 0; first < column_loads; first += write_length) {
                arch::store<arch::Space::lds>(
                    tile.at(origin.row, origin.column + first, i * rows_per_pass + row),
                    detail::arch::pick_elements<write_length>(&loads[i][first], row), caller);
            }
        }
    }
};

}  // namespace wavetile
