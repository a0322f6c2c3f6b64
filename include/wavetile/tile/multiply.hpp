// The tile multiply of the staged main loop: one wave, operands in LDS.
#pragma once

#include "wavetile/arch/thread.hpp"
#include "wavetile/tile/lds_tile.hpp"
#include "wavetile/tile/sum_tile.hpp"

namespace wavetile {

namespace detail {

/// What a lane reads from LDS for one pass over all its blocks: `run` elements of each of its rows.
template <class T, int blocks, int rows_per_block, int run>
struct Fragments {
    Array<Array<Vector<T, run>, rows_per_block>, blocks> vectors;

    /// `row_of(lane, i)` is the instruction's layout; `block_rows` its height.
    WAVETILE_DEVICE static Fragments read(const auto& tile, int lane, int column, int block_rows,
                                          auto row_of, CallSite caller) {
        Fragments fragments{};
        WAVETILE_UNROLL
        for (int block = 0; block < blocks; ++block) {
            WAVETILE_UNROLL
            for (int i = 0; i < rows_per_block; ++i) {
                fragments.vectors[block][i] = tile.template load<run>(
                    row_of(lane, 0), column, block * block_rows + row_of(0, i), caller);
            }
        }
        return fragments;
    }

    /// One instruction's share.
    template <int length>
    WAVETILE_DEVICE Array<Vector<T, length>, rows_per_block> factors(int block, int part) const {
        Array<Vector<T, length>, rows_per_block> result{};
        WAVETILE_UNROLL
        for (int i = 0; i < rows_per_block; ++i) {
            result[i] = vectors[block][i].template part<length>(part);
        }
        return result;
    }
};

template <MatrixInstruction Instruction, int run, class Sums, class ATile, class BTile>
WAVETILE_DEVICE void multiply_pass(Sums& sums, const ATile& a_tile, const BTile& b_tile,
                                   int first_column, CallSite caller) {
    using T = typename ATile::Element;
    constexpr int length = Instruction::depth_per_lane;
    const int lane = arch::lane_index<Instruction::wave_size>();
    const int column = first_column + Instruction::depth_group(lane) * run;
    const auto a = Fragments<T, Sums::blocks_down, Instruction::a_rows, run>::read(
        a_tile, lane, column, Instruction::m,
        [](int holder, int i) { return Instruction::a_row(holder, i); }, caller);
    const auto b = Fragments<T, Sums::blocks_across, Instruction::b_rows, run>::read(
        b_tile, lane, column, Instruction::n,
        [](int holder, int i) { return Instruction::b_row(holder, i); }, caller);
    WAVETILE_UNROLL
    for (int part = 0; part < run / length; ++part) {
        WAVETILE_UNROLL
        for (int down = 0; down < Sums::blocks_down; ++down) {
            WAVETILE_UNROLL
            for (int across = 0; across < Sums::blocks_across; ++across) {
                Instruction::run(sums.blocks[down][across], a.template factors<length>(down, part),
                                 b.template factors<length>(across, part), caller);
            }
        }
    }
}

}  // namespace detail

/// `sums += a * transpose(b)`. All lanes of the wave call it together.
template <MatrixInstruction Instruction, int m, int n, class T, int depth>
WAVETILE_DEVICE void multiply_add(SumTile<Instruction, m, n>& sums, const LdsTile<T, m, depth>& a,
                                  const LdsTile<T, n, depth>& b, CallSite caller = {}) {
    static_assert(OneOf<T, StorageOf<typename Instruction::Input>>,
                  "the tiles must hold the instruction's input type");
    static_assert(depth % (Instruction::depth_groups * Instruction::depth_per_lane) == 0,
                  "a tile's depth must be a multiple of the matrix instruction's");
    // A pass of plain multiply-adds over 4 elements is already hundreds of instructions.
    constexpr bool is_fma = Instruction::depth_groups == 1;
    constexpr int run = min(widest_access_bytes / static_cast<int>(sizeof(T)),
                            is_fma ? 4 : depth / Instruction::depth_groups);
    constexpr int pass_depth = run * Instruction::depth_groups;
    if constexpr (is_fma) {
        WAVETILE_NO_UNROLL
        for (int column = 0; column < depth; column += pass_depth) {
            detail::multiply_pass<Instruction, run>(sums, a, b, column, caller);
        }
    } else {
        WAVETILE_UNROLL
        for (int column = 0; column < depth; column += pass_depth) {
            detail::multiply_pass<Instruction, run>(sums, a, b, column, caller);
        }
    }
}

}  // namespace wavetile
