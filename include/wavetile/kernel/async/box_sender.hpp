// Takes a wave's boxes of 16-bit results from its registers to global memory. They are laid out in
// its patch of LDS, and go on by TMA where they are boxes of a tiled tensor map, or else by its
// lanes.
#pragma once

#include "wavetile/arch/compiler_hints.hpp"
#include "wavetile/arch/tma.hpp"
#include "wavetile/kernel/async/box_epilogue.hpp"

namespace wavetile::detail {

template <MatrixShape shape>
class BoxSender {
public:
    WAVETILE_DEVICE BoxSender(const TmaJob& job, Byte* patch) : job_(job), patch_(patch) {}

    /// `fill(box)` calls `write`. Only the box's first `columns` are the tile's own.
    WAVETILE_DEVICE void send(const TilePosition& corner, int columns, auto fill) {
        const bool is_tma_unable = has_tensor_map() && crosses_runs(corner.column);
        if (is_tma_unable) {
            // The lanes need both halves of the patch.
            drain();
            half_of_patch_ = 0;
        }
        Byte* memory = patch_ + half_of_patch_ * OutputBox::bytes;
        if (arch::elect_one()) arch::wait_until_stores_have_read<1>();
        arch::wave_barrier();
        fill(OutputBox(memory));
        if (has_tensor_map() && !is_tma_unable) {
            send_by_tma(memory, corner);
        } else {
            send_by_lanes(OutputBox(memory), corner, columns);
        }
    }

    WAVETILE_DEVICE static void write(const OutputBox& box, const BoxRegisters& results) {
        WAVETILE_UNROLL
        for (int part = 0; part < results.size(); ++part) {
            arch::store_matrices(matrix_row(box, part), results[part]);
        }
    }

    /// Before the patch is put to another use, and before the kernel ends.
    WAVETILE_DEVICE void drain() const {
        if (arch::elect_one()) arch::wait_until_stores_have_read<0>();
        arch::wave_barrier();
    }

private:
    static_assert(2 * OutputBox::bytes == async_patch_bytes,
                  "the patch holds one box to fill and one in flight");
    static constexpr UnsignedLong outside = UnsignedLong{1} << 63;

    WAVETILE_DEVICE bool has_tensor_map() const {
        return job_.boxes.carrier == BoxOutput::Carrier::tma;
    }

    /// As from one image's pixels to the next image's, with channels first.
    WAVETILE_DEVICE bool crosses_runs(int column) const {
        if constexpr (shape.column_axes == 1) return false;
        const FastDivisor& pitch = job_.boxes.map.sides[column_side].indexer.divisors[0];
        return pitch.split_off(column) > pitch.divisor - output_box_columns;
    }

    WAVETILE_DEVICE void send_by_tma(const Byte* memory, const TilePosition& corner) {
        arch::publish_to_async_units();
        arch::wave_barrier();
        const BoxMap& map = job_.boxes.map;
        // Nothing hides the time that a block's last boxes take, so even this arithmetic counts.
        BoxCoordinates at{corner.column, corner.row, corner.batch};
        if (!job_.boxes.is_plain) at = map.at<shape>(corner.batch, corner.row, corner.column);
        if (arch::elect_one()) arch::store_box(memory, map.tensor_map, map.mode, at);
        half_of_patch_ ^= 1;
    }

    /// Each line is located once, by one lane. The offsets go in the patch's other half.
    WAVETILE_DEVICE void send_by_lanes(const OutputBox& box, const TilePosition& corner,
                                       int columns) const {
        auto* offsets = reinterpret_cast<UnsignedLong*>(patch_ + OutputBox::bytes);
        const int lane = fresh_lane();
        if (lane < output_box_lines) {
            const auto line = place<batch_side>(corner.batch) + place<row_side>(corner.row + lane);
            arch::store<arch::Space::lds>(
                offsets + lane, bit_cast<Vector<UnsignedLong, 1>>(
                                    line.is_inside ? line.offset : UnsignedLong{outside}));
        }
        arch::wave_barrier();
        if (job_.boxes.vector == 8) {
            store_lines<8>(box, offsets, corner.column, columns);
        } else if (job_.boxes.vector == 4) {
            store_lines<4>(box, offsets, corner.column, columns);
        } else {
            store_lines<1>(box, offsets, corner.column, columns);
        }
    }

    template <int width>
    WAVETILE_DEVICE void store_lines(const OutputBox& box, const UnsignedLong* offsets,
                                     int first_column, int columns) const {
        constexpr int lanes_across = min<int>(output_box_columns / width, arch::warp_size);
        constexpr int lanes_down = arch::warp_size / lanes_across;
        constexpr int stores_in_flight = 4;
        const int lane = fresh_lane();
        WAVETILE_NO_UNROLL
        for (int column = lane % lanes_across * width; column < columns;
             column += lanes_across * width) {
            const auto across = place<column_side>(first_column + column);
            if (!across.is_inside) continue;
            auto* data =
                arch::offset_by(static_cast<unsigned short*>(job_.output.data), across.offset);
            WAVETILE_NO_UNROLL
            for (int first = lane / lanes_across; first < output_box_lines;
                 first += stores_in_flight * lanes_down) {
                Array<Vector<unsigned short, width>, stores_in_flight> values{};
                Array<UnsignedLong, stores_in_flight> starts{};
                WAVETILE_UNROLL
                for (int i = 0; i < stores_in_flight; ++i) {
                    const int line = first + i * lanes_down;
                    values[i] = box.load<width>(line, column);
                    starts[i] = arch::load<arch::Space::lds, 1>(offsets + line).get(0);
                }
                WAVETILE_UNROLL
                for (int i = 0; i < stores_in_flight; ++i) {
                    if (starts[i] == outside) continue;
                    arch::store<arch::Space::global>(arch::offset_by(data, starts[i]), values[i]);
                }
            }
        }
    }

    /// The main loop has no registers to spare for what follows from it.
    WAVETILE_DEVICE static int fresh_lane() {
        return arch::fresh(arch::lane_index<arch::warp_size>());
    }

    template <Side side>
    WAVETILE_DEVICE auto place(int index) const {
        return job_.output.map.template place<UnsignedLong, shape, side>(index);
    }

    const TmaJob& job_;
    Byte* patch_;
    int half_of_patch_ = 0;
};

}  // namespace wavetile::detail
