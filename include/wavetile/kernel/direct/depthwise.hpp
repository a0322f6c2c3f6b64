// Depthwise convolution, which has no product of matrices in it. A lane keeps to `k` adjacent
// channels, and takes tiles of `m` by `n` output pixels. All that a tile needs is in its registers,
// and the cache serves what neighbouring tiles share.
#pragma once

#include "wavetile/arch/compiler_hints.hpp"
#include "wavetile/core/target.hpp"
#include "wavetile/kernel/direct/depthwise_job.hpp"
#include "wavetile/kernel/instance_fields.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/output_writer.hpp"

namespace wavetile::detail {

template <Number Input, GemmInstance instance, class Extras>
struct Depthwise {
    using Arguments = GemmArguments<DepthwiseJob, Extras>;
    static constexpr int threads = depthwise_threads;
    static constexpr int lds_bytes = depthwise_lds_bytes(instance, sizeof(typename Extras::Sum));
    static constexpr int blocks_per_unit = instance.blocks_per_unit;
    static constexpr bool starts_early = true;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target /*target*/) { return true; }

    WAVETILE_DEVICE static void run(const Arguments& arguments, [[maybe_unused]] Byte* lds) {
        const DepthwiseJob& job = arguments.job;
        const Lane lane(job);
        begin_in_order(job.schedule.joins_sibling);
        if constexpr (instance.is_filter_gradient) {
            save_gradient(job, lane, filter_gradient(job, lane), reinterpret_cast<Sum*>(lds));
        } else if (lane.first_tile < job.tiles.count) {
            convolve(job, arguments.extras, lane);
        }
        end_in_order(job.schedule.joins_sibling);
    }

private:
    using Element = StorageOf<Input>;
    using Sum = typename Extras::Sum;
    static constexpr int channels = instance.k;
    using Elements = Vector<Element, channels>;
    using Values = Array<Sum, channels>;
    using Tile = Array<Array<Values, instance.n>, instance.m>;
    using Taps = Array<Array<Values, instance.taps_across>, instance.taps_down>;

    struct Lane {
        int share = arch::block_index();
        int team = arch::thread_index();
        int first_of_slab;
        int channel;
        int first_tile;
        int tile_step;

        WAVETILE_DEVICE explicit Lane(const DepthwiseJob& job)
            : first_of_slab(job.slabs.split_off(share) * job.team_lanes.divisor * channels),
              channel(first_of_slab + job.team_lanes.split_off(team) * channels),
              first_tile(team < job.teams && channel < job.stencil.groups ? share * job.teams + team
                                                                          : job.tiles.count),
              tile_step(job.schedule.workers * job.teams) {}
    };

    /// Where an input pixel meets a tap, and the output pixel that the two are for.
    struct Meeting {
        int row;
        int column;
        int tap_row;
        int tap_column;
    };

    WAVETILE_DEVICE static void convolve(const DepthwiseJob& job, const Extras& extras,
                                         const Lane& lane) {
        const Stencil& stencil = job.stencil;
        const Taps filter = read_filter(stencil, lane.channel);
        const ColumnWriter<channels, pixels_by_channels, Extras> writer(job.output, extras, 0,
                                                                        lane.channel);
        WAVETILE_NO_UNROLL
        for (int tile = lane.first_tile; tile < job.tiles.count; tile += lane.tile_step) {
            // AMD's scalar registers could not hold the whole job throughout the loop.
            const Pixel corner = (&job)[arch::fresh_zero()].corner_of(tile);
            Tile sums{};
            for_each_meeting(
                stencil, corner, lane.channel, [&](const Meeting& at, const Values& input) {
                    multiply_add(sums[at.row][at.column], input, filter[at.tap_row][at.tap_column],
                                 has_tap(stencil, at.tap_row, at.tap_column));
                });
            WAVETILE_UNROLL
            for (int i = 0; i < instance.m * instance.n; ++i) {
                const int row = i / instance.n, column = i % instance.n;
                // Otherwise AMD would keep every row's and column's offset in scalar registers.
                const Pixel pixel{arch::in_vector_register(corner[0] + column),
                                  arch::in_vector_register(corner[1] + row), 0, corner[image_axis]};
                writer.write({pixel, stencil.output.contains(pixel)},
                             [&] { return bit_cast<Vector<Sum, channels>>(sums[row][column]); });
            }
        }
    }

    /// A phase of backward data may lack the last row or column of taps.
    WAVETILE_DEVICE static bool has_tap(const Stencil& stencil, int row, int column) {
        return (row < instance.taps_down - 1 || row < stencil.taps[1]) &&
               (column < instance.taps_across - 1 || column < stencil.taps[0]);
    }

    WAVETILE_DEVICE static Taps read_filter(const Stencil& stencil, int channel) {
        const StencilFilter& filter = stencil.filter;
        Taps taps{};
        WAVETILE_UNROLL
        for (int i = 0; i < instance.taps_down * instance.taps_across * channels; ++i) {
            const int row = i / channels / instance.taps_across;
            const int column = i / channels % instance.taps_across;
            if (!has_tap(stencil, row, column)) continue;
            const Element* weight = static_cast<const Element*>(filter.data) +
                                    (channel + i % channels) * filter.group_stride +
                                    row * filter.tap_strides[1] + column * filter.tap_strides[0];
            taps[row][column][i % channels] =
                arch::widen(arch::load<arch::Space::global, 1>(weight).get(0));
        }
        return taps;
    }

    WAVETILE_DEVICE static Taps filter_gradient(const DepthwiseJob& job, const Lane& lane) {
        Taps sums{};
        WAVETILE_NO_UNROLL
        for (int tile = lane.first_tile; tile < job.tiles.count; tile += lane.tile_step) {
            const Pixel corner = job.corner_of(tile);
            const Window<instance.n> window(job.stencil.output, corner, lane.channel);
            Tile gradient{};
            WAVETILE_UNROLL
            for (int row = 0; row < instance.m; ++row) gradient[row] = window.read(row);
            for_each_meeting(job.stencil, corner, lane.channel,
                             [&](const Meeting& at, const Values& input) {
                                 multiply_add(sums[at.tap_row][at.tap_column], input,
                                              gradient[at.row][at.column]);
                             });
        }
        return sums;
    }

    /// Adds up the block's teams, a row of taps at a time.
    WAVETILE_DEVICE static void save_gradient(const DepthwiseJob& job, const Lane& lane,
                                              const Taps& sums, Sum* lds) {
        constexpr int per_lane = instance.taps_across * channels;
        const int per_team = job.team_lanes.divisor * per_lane;
        Sum* slot =
            static_cast<Sum*>(job.output.partial_sums) +
            Long{lane.share} * job.stencil.groups * instance.taps_down * instance.taps_across;
        WAVETILE_UNROLL
        for (int row = 0; row < instance.taps_down; ++row) {
            WAVETILE_UNROLL
            for (int i = 0; i < per_lane; ++i) {
                arch::store<arch::Space::lds>(
                    lds + arch::thread_index() * per_lane + i,
                    bit_cast<Vector<Sum, 1>>(
                        sums[row][i % instance.taps_across][i / instance.taps_across]));
            }
            arch::block_barrier();
            WAVETILE_NO_UNROLL
            for (int i = arch::thread_index(); i < per_team; i += threads) {
                const Long channel = lane.first_of_slab + i / instance.taps_across;
                if (channel >= job.stencil.groups) break;
                Sum total = 0;
                for (int team = 0; team < job.teams; ++team) {
                    total = add_wrapping(
                        total, arch::load<arch::Space::lds, 1>(lds + team * per_team + i).get(0));
                }
                arch::store<arch::Space::global>(
                    slot + (channel * instance.taps_down + row) * instance.taps_across +
                        i % instance.taps_across,
                    bit_cast<Vector<Sum, 1>>(total));
            }
            arch::block_barrier();
        }
    }

    /// A lane's channels of the pixels from a corner on. Outside the image they are zero.
    template <int columns>
    class Window {
    public:
        WAVETILE_DEVICE Window(const Image& image, const Pixel& corner, int channel)
            : image_(image),
              corner_(corner),
              data_(arch::offset_by(
                  static_cast<const Element*>(image.data),
                  image.offset({nearest(0, 0), nearest(1, 0), 0, corner[image_axis]}) + channel)) {
            WAVETILE_UNROLL
            for (int column = 0; column < columns; ++column) columns_[column] = mask(0, column);
        }

        /// It reads the nearest pixels that exist, since a branch would keep the loads in single
        /// file.
        WAVETILE_DEVICE Array<Values, columns> read(int row) const {
            const Element* start = arch::offset_by(data_, offset(1, row));
            const Word row_mask = mask(1, row);
            Array<Values, columns> line{};
            WAVETILE_UNROLL
            for (int column = 0; column < columns; ++column) {
                Elements elements = arch::load<arch::Space::global, channels>(
                    arch::offset_by(start, offset(0, column)));
                WAVETILE_UNROLL
                for (int i = 0; i < elements.word_count; ++i) {
                    elements.words[i] &= row_mask & columns_[column];
                }
                line[column] = widened(elements);
            }
            return line;
        }

    private:
        /// All ones inside the image. As conditions, these would overflow AMD's scalar registers.
        WAVETILE_DEVICE Word mask(int axis, int step) const {
            const bool is_inside = is_within(corner_[axis] + step, image_.lengths[axis]);
            return arch::in_vector_register(is_inside ? ~Word{0} : Word{0});
        }
        WAVETILE_DEVICE int nearest(int axis, int step) const {
            return max(min(corner_[axis] + step, image_.lengths[axis] - 1), 0);
        }
        /// The host sees to it that a tile's offsets fit 32 bits.
        WAVETILE_DEVICE Word offset(int axis, int step) const {
            return (nearest(axis, step) - nearest(axis, 0)) *
                   static_cast<Word>(image_.strides[axis]);
        }

        const Image& image_;
        Pixel corner_;
        const Element* data_;
        Array<Word, columns> columns_{};
    };

    WAVETILE_DEVICE static Values widened(const Elements& elements) {
        Values values{};
        WAVETILE_UNROLL
        for (int i = 0; i < channels; ++i) values[i] = arch::widen(elements.get(i));
        return values;
    }

    /// Reads each input pixel of a tile once, and calls `visit` for every tap that meets it.
    WAVETILE_DEVICE static void for_each_meeting(const Stencil& stencil, const Pixel& corner,
                                                 int channel, auto visit) {
        constexpr int stride = instance.stride;
        constexpr int rows = (instance.m - 1) * stride + instance.taps_down;
        constexpr int columns = (instance.n - 1) * stride + instance.taps_across;
        const Window<columns> window(stencil.input, stencil.start_of(corner), channel);
        WAVETILE_UNROLL
        for (int row = 0; row < rows; ++row) {
            const Array<Values, columns> line = window.read(row);
            WAVETILE_UNROLL
            for (int output_row = 0; output_row < instance.m; ++output_row) {
                const int tap_row = row - output_row * stride;
                if (!is_within(tap_row, instance.taps_down)) continue;
                WAVETILE_UNROLL
                for (int i = 0; i < instance.taps_across * instance.n; ++i) {
                    const int tap_column = i / instance.n, output_column = i % instance.n;
                    visit(Meeting{output_row, output_column, tap_row, tap_column},
                          line[output_column * stride + tap_column]);
                }
            }
        }
    }

    WAVETILE_DEVICE static void multiply_add(Values& sums, const Values& left, const Values& right,
                                             bool counts = true) {
        WAVETILE_UNROLL
        for (int i = 0; i < channels; ++i) {
            const Sum sum = add_wrapping(sums[i], left[i] * right[i]);
            sums[i] = counts ? sum : sums[i];
        }
    }
};

/// The same kernel, named by the instance's fields.
template <Number Input, class Extras, int... fields>
struct DepthwiseOf : Depthwise<Input, instance_of({fields...}), Extras> {};

}  // namespace wavetile::detail
