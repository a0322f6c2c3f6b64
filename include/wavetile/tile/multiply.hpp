// One wave's product of two tiles in LDS.
#pragma once

#include "wavetile/arch/memory.hpp"
#include "wavetile/arch/thread.hpp"
#include "wavetile/tile/pass_shape.hpp"
#include "wavetile/tile/shared_tile.hpp"
#include "wavetile/tile/sum_tile.hpp"

namespace wavetile {

namespace detail {

/// What a lane reads of one operand for a pass: `run` elements of each of its rows.
template <class T, int blocks, int rows_per_block, int run>
struct Fragments {
    static constexpr int read_length = min<int>(run, widest_access_bytes / sizeof(T));
    static constexpr int reads_per_row = run / read_length;
    static constexpr int read_count = blocks * rows_per_block * reads_per_row;

    Array<Array<Vector<T, run>, rows_per_block>, blocks> vectors;

    /// `row_of(lane, i)` is the instruction's layout; `block_rows` its height.
    WAVETILE_DEVICE void read(const auto& tile, int lane, int column, int block_rows, auto row_of,
                              CallSite caller) {
        WAVETILE_UNROLL
        for (int each = 0; each < read_count; ++each) {
            const int part = each % reads_per_row;
            const int i = each / reads_per_row % rows_per_block;
            const int block = each / reads_per_row / rows_per_block;
            const T* address = tile.at(row_of(lane, 0), column + part * read_length,
                                       block * block_rows + row_of(0, i));
            vectors[block][i].set_part(part,
                                       arch::load<arch::Space::lds, read_length>(address, caller));
        }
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

}  // namespace detail

/// `multiply_add` in two halves, so that a main loop can put other work between them: `read` takes
/// one pass's factors from LDS into registers, and `multiply_into` uses them. All lanes of the wave
/// call each function together.
template <detail::MatrixInstruction Instruction, int m, int n, int depth>
class FactorTile {
    using T = StorageOf<typename Instruction::Input>;
    using Sums = SumTile<Instruction, m, n>;
    static_assert(depth % (Instruction::depth_groups * Instruction::depth_per_lane) == 0,
                  "a tile's depth must be a multiple of the matrix instruction's");
    static constexpr int run =
        detail::pass_run(detail::facts_of_instruction<Instruction>, depth, sizeof(T));
    static constexpr int length = Instruction::depth_per_lane;
    static constexpr int blocks = Sums::blocks_down * Sums::blocks_across;
    using A = detail::Fragments<T, Sums::blocks_down, Instruction::a_rows, run>;
    using B = detail::Fragments<T, Sums::blocks_across, Instruction::b_rows, run>;

public:
    /// The depth is read and multiplied in this many parts.
    static constexpr int passes = depth / (run * Instruction::depth_groups);
    /// Instructions, for each pass.
    static constexpr int read_count = A::read_count + B::read_count;
    static constexpr int multiply_count = blocks * (run / length);

    template <SharedTile ATile, SharedTile BTile>
    WAVETILE_DEVICE void read(const ATile& a, const BTile& b, int pass, CallSite caller = {}) {
        static_assert(OneOf<T, typename ATile::Element> && OneOf<T, typename BTile::Element>,
                      "the tiles must hold the instruction's input type");
        static_assert(ATile::rows == m && BTile::rows == n && ATile::columns == depth &&
                          BTile::columns == depth,
                      "for m by n sums, A must have m rows and B n rows, both of the same depth");
        const int lane = arch::lane_index<Instruction::wave_size>();
        const int column =
            (pass * Instruction::depth_groups + Instruction::depth_group(lane)) * run;
        b_.read(
            b, lane, column, Instruction::n,
            [](int holder, int i) { return Instruction::b_row(holder, i); }, caller);
        a_.read(
            a, lane, column, Instruction::m,
            [](int holder, int i) { return Instruction::a_row(holder, i); }, caller);
    }

    /// The pass's instructions from `first` up to `end`.
    WAVETILE_DEVICE void multiply_into(Sums& sums, int first = 0, int end = multiply_count,
                                       CallSite caller = {}) const {
        WAVETILE_UNROLL
        for (int each = 0; each < multiply_count; ++each) {
            if (each < first || each >= end) continue;
            const int part = each / blocks;
            const int down = each % blocks / Sums::blocks_across;
            const int across = each % Sums::blocks_across;
            Instruction::run(sums.blocks[down][across], a_.template factors<length>(down, part),
                             b_.template factors<length>(across, part), caller);
        }
    }

private:
    A a_{};
    B b_{};
};

/// `sums += a * transpose(b)`. All lanes of the wave call it together.
template <detail::MatrixInstruction Instruction, int m, int n, SharedTile ATile, SharedTile BTile>
WAVETILE_DEVICE void multiply_add(SumTile<Instruction, m, n>& sums, const ATile& a, const BTile& b,
                                  CallSite caller = {}) {
    FactorTile<Instruction, m, n, ATile::columns> factors;
    const auto multiply_pass = [&](int pass) {
        factors.read(a, b, pass, caller);
        factors.multiply_into(sums, 0, factors.multiply_count, caller);
    };
    if constexpr (Instruction::kind == Multiply::fma) {
        WAVETILE_NO_UNROLL
        for (int pass = 0; pass < factors.passes; ++pass) multiply_pass(pass);
    } else {
        WAVETILE_UNROLL
        for (int pass = 0; pass < factors.passes; ++pass) multiply_pass(pass);
    }
}

}  // namespace wavetile
