// Applies the epilogue to a wave's sums where they are, in its registers, and narrows them to 16
// bits, a box at a time.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/warp_lds.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/kernel/async/async_layout.hpp"
#include "wavetile/tile/lds_tile.hpp"

namespace wavetile::detail {

using OutputBox = LdsTile<unsigned short, output_box_lines, output_box_columns>;

/// A lane's share of a box, as `load_matrices` and `store_matrices` have it: 16 columns at a time.
using BoxRegisters = Array<Array<Word, 4>, output_box_columns / 16>;

/// The row that this lane names to those two for one such part.
WAVETILE_DEVICE unsigned short* matrix_row(const OutputBox& box, int part) {
    const int lane = arch::lane_index<arch::warp_size>();
    return box.at(lane % 16, part * 16 + lane / 16 * 8);
}

template <class Sums, MatrixShape shape, class Extras>
class BoxEpilogue {
public:
    /// `corner` is the wave's in the output, in elements.
    WAVETILE_DEVICE BoxEpilogue(const TmaJob& job, const Extras& extras, const TilePosition& corner)
        : job_(job), extras_(extras), corner_(corner) {}

    /// `boxed_input` is where the same box of a `BoxInput::boxed` lies, if there is one.
    WAVETILE_DEVICE BoxRegisters results(const Sums& sums, int down, int across,
                                         const OutputBox& boxed_input) const {
        using Inputs = typename Extras::Inputs;
        return with_inputs(sums, {down, across, boxed_input}, Inputs{}, Iota<Inputs::count>{});
    }

private:
    /// A lane holds two adjacent columns of two rows, 8 apart, in each block of 8 columns.
    static constexpr int pairs = output_box_columns / 4;
    template <class T>
    using Pairs = Array<Vector<T, 2>, pairs>;

    struct Box {
        int down;
        int across;
        OutputBox input;
    };

    template <class... Ts, int... indices>
    WAVETILE_DEVICE BoxRegisters with_inputs(const Sums& sums, const Box& box, Inputs<Ts...>,
                                             Sequence<indices...>) const {
        return apply(sums, box, read<Ts>(indices, box)...);
    }

    WAVETILE_DEVICE BoxRegisters apply(const Sums& sums, const Box& box,
                                       const auto&... inputs) const {
        BoxRegisters results{};
        WAVETILE_UNROLL
        for (int pair = 0; pair < pairs; ++pair) {
            const int block = box.across * (output_box_columns / 8) + pair / 2;
            if (block >= Sums::blocks_across) continue;
            const auto result = [&](int i) {
                return static_cast<float>(
                    extras_.functor(sums.blocks[box.down][block][pair % 2 * 2 + i],
                                    arch::widen(inputs[pair].get(i))...));
            };
            results[pair / 4][pair % 4] =
                arch::narrow_pair<typename Extras::Element>(result(0), result(1));
        }
        return results;
    }

    template <class T>
    WAVETILE_DEVICE Pairs<T> read(int index, const Box& box) const {
        const Companion& companion = extras_.companions[index];
        const BoxInput kind = job_.boxes.inputs[index];
        if (kind == BoxInput::per_column) return read_per_column<T>(companion, box);
        if (kind == BoxInput::per_row) return read_per_row<T>(companion, box);
        Pairs<T> values{};
        if constexpr (sizeof(T) == 2) {
            if (kind == BoxInput::boxed) {
                WAVETILE_UNROLL
                for (int part = 0; part < pairs / 4; ++part) {
                    const auto words = arch::load_matrices(matrix_row(box.input, part));
                    WAVETILE_UNROLL
                    for (int i = 0; i < 4; ++i) values[4 * part + i].words[0] = words[i];
                }
            }
        }
        return values;
    }

    template <class T>
    WAVETILE_DEVICE Pairs<T> read_per_column(const Companion& companion, const Box& box) const {
        const int first = corner_.column + box.across * output_box_columns + lane() % 4 * 2;
        const T* data = start_of_batch<T>(companion) + first;
        Pairs<T> values{};
        WAVETILE_UNROLL
        for (int pair = 0; pair < pairs; pair += 2) {
            if (4 * pair < job_.output.map.columns() - first) {
                values[pair] = arch::load<arch::Space::global, 2>(data + 4 * pair);
            }
            values[pair + 1] = values[pair];
        }
        return values;
    }

    template <class T>
    WAVETILE_DEVICE Pairs<T> read_per_row(const Companion& companion, const Box& box) const {
        Pairs<T> values{};
        WAVETILE_UNROLL
        for (int half = 0; half < 2; ++half) {
            const auto row = job_.output.map.template split<shape, row_side>(
                corner_.row + Sums::output_row(box.down * Sums::block_rows) + lane() / 4 +
                8 * half);
            if (!row.is_inside) continue;
            const T* address =
                arch::offset_by(start_of_batch<T>(companion),
                                row.template dot<UnsignedLong>(companion.strides[row_side]));
            const T value = arch::load<arch::Space::global, 1>(address).get(0);
            values[half].set(0, value);
            values[half].set(1, value);
        }
        WAVETILE_UNROLL
        for (int pair = 2; pair < pairs; ++pair) values[pair] = values[pair % 2];
        return values;
    }

    template <class T>
    WAVETILE_DEVICE const T* start_of_batch(const Companion& companion) const {
        const auto batch = job_.output.map.template split<shape, batch_side>(corner_.batch);
        return arch::offset_by(
            static_cast<const T*>(companion.data),
            companion.origin + batch.template dot<UnsignedLong>(companion.strides[batch_side]));
    }

    WAVETILE_DEVICE static int lane() { return arch::lane_index<arch::warp_size>(); }

    const TmaJob& job_;
    const Extras& extras_;
    TilePosition corner_;
};

}  // namespace wavetile::detail
