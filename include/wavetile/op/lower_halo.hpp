// From a convolution's views to the halo kernel's arguments: its slabs, the shape of its tiles, and
// what lies where in LDS.
#pragma once

#include "wavetile/op/lower_stencil.hpp"
#include "wavetile/op/stencil_costs.hpp"

namespace wavetile::detail {

/// Few channels would leave most of each piece empty. If the taps of a row lie end to end, they
/// become one tap with all of their channels, on an image as wide as the output.
inline void join_rows_of_taps(Stencil& stencil, LdsImage& halo, bool reads_filter) {
    StencilFilter& filter = stencil.filter;
    const int channels = stencil.inputs;
    const Long row_length = Long{stencil.input.lengths[0]} * channels;
    const bool is_filter_even =
        !reads_filter || channels == 1 || filter.tap_strides[0] == channels * filter.input_stride;
    if (stencil.groups != 1 || channels >= piece_channels || stencil.taps[0] < 2 ||
        stencil.dilation[0] != 1 || stencil.input.strides[0] != channels || !is_filter_even) {
        return;
    }
    halo.row.first = stencil.first[0] * channels;
    halo.row.step = stencil.stride[0] * channels;
    halo.row.length = static_cast<int>(row_length);
    stencil.input.data = moved_by(stencil.input.data, 2 * Long{halo.row.first});
    stencil.input.lengths[0] = stencil.output.lengths[0];
    stencil.input.strides[0] = halo.row.step;
    stencil.inputs *= stencil.taps[0];
    stencil.first[0] = 0;
    stencil.taps[0] = stencil.stride[0] = 1;
    if (channels == 1) filter.input_stride = filter.tap_strides[0];
    filter.tap_strides[0] = 0;
}

class HaloLowering {
public:
    WAVETILE_NOINLINE static Status lower(const KernelRecord& kernel, const Call& call,
                                          const GemmViews& views, LoweredGemm& lowered) {
        auto& job = lowered.start<HaloJob>();
        WAVETILE_TRY(lower_stencil(kernel, call, views, job, lowered));
        join_rows_of_taps(job.stencil, job.halo, !kernel.instance.is_filter_gradient);
        const HaloLowering lowering(kernel, job);
        WAVETILE_TRY(lowering.cut_into_slabs());
        const auto tile = lowering.best_tile();
        if (!tile) return tile.status();
        cut_into_tiles(job, *tile);
        lowering.lay_out(*tile);

        const int filter_pieces =
            kernel.instance.is_filter_gradient ? 0 : job.terms() * kernel.instance.n;
        lowered.stencil_work = {
            .slabs = job.slabs.divisor,
            .items = job.tiles.count,
            .item_cycles = lowering.tile_cycles(*tile),
            .setup_cycles = 2 * halo_loading_cycles(filter_pieces, job.other.is_vector)};
        return {};
    }

private:
    HaloLowering(const KernelRecord& kernel, HaloJob& job)
        : instance_(kernel.instance),
          lds_bytes_(kernel.entry.lds_bytes),
          job_(job),
          stencil_(job.stencil) {}

    int readers() const { return instance_.n / max(instance_.k, piece_channels); }

    Status check_groups() const {
        const int inputs = stencil_.inputs;
        const bool fills_pieces =
            instance_.k < piece_channels ? inputs == instance_.k : inputs % piece_channels == 0;
        if (instance_.k == instance_.n || (stencil_.outputs == instance_.k && fills_pieces)) {
            return {};
        }
        return Status::unsupported(
            "this instance is for groups of {} outputs whose inputs fill 16 bytes evenly, but "
            "these have {} and {}",
            instance_.k, stencil_.outputs, inputs);
    }

    Status cut_into_slabs() const {
        WAVETILE_TRY(check_groups());
        const int slab_groups = instance_.n / instance_.k;
        const int slabs_per_group = ceil_div(stencil_.outputs, instance_.k);
        job_.slabs_per_group = FastDivisor::of(slabs_per_group);
        job_.slabs = FastDivisor::of(ceil_div(stencil_.groups, slab_groups) * slabs_per_group);
        job_.taps = PixelGrid::of(stencil_.taps);
        job_.pieces_per_group = FastDivisor::of(ceil_div(stencil_.inputs, piece_channels));
        job_.halo.pieces = FastDivisor::of(readers() * job_.pieces_per_group.divisor);

        // A run of channels is one group's, unless the slab has several.
        const auto has_whole_runs = [&](int channels, int vector) {
            return channels * (slab_groups > 1 ? stencil_.groups : 1) % vector == 0;
        };
        job_.halo.is_vector = job_.halo.row.length == 0 &&
                              has_whole_runs(stencil_.inputs, piece_channels) &&
                              is_aligned(stencil_.input, piece_channels, 2);
        if (!instance_.is_filter_gradient) {
            job_.output.is_vector &= has_whole_runs(stencil_.outputs, output_vector);
            job_.other.is_vector = has_whole_filter_pieces();
            return {};
        }
        job_.other.is_vector = has_whole_runs(stencil_.outputs, piece_channels) &&
                               is_aligned(stencil_.output, piece_channels, 2);
        job_.other.pieces = FastDivisor::of(instance_.n / piece_channels);
        const int most_terms = instance_.waves_m / readers() * instance_.wave_rows / piece_channels;
        if (job_.terms() <= most_terms) return {};
        return Status::unsupported(
            "this instance holds {} (tap, channel) pairs of a group, but these have {}",
            most_terms * piece_channels, job_.terms() * piece_channels);
    }

    bool has_whole_filter_pieces() const {
        const StencilFilter& filter = stencil_.filter;
        Long offsets = reinterpret_cast<Long>(filter.data) / 2 | filter.output_stride |
                       filter.group_stride | stencil_.inputs;
        for (const Long stride : filter.tap_strides) offsets |= stride;
        return filter.input_stride == 1 && offsets % piece_channels == 0;
    }

    Pixel halo_of(Pixel tile) const {
        for (int axis = 0; axis < image_axis; ++axis) {
            tile[axis] = stencil_.tap_count() == 0
                             ? 0
                             : (tile[axis] - 1) * stencil_.stride[axis] +
                                   (stencil_.taps[axis] - 1) * stencil_.dilation[axis] + 1;
        }
        return tile;
    }

    /// `ldmatrix` reads 8 consecutive pixels of the tile at once. They lie in different banks if a
    /// pixel is an odd number of pieces, and each row goes on in the bank where the last one ended.
    /// Returns the box's bytes.
    static double set_pitches(LdsImage& image, const Pixel& box, const Pixel& tile) {
        constexpr int bank_line_bytes = 128;
        int unpadded = (image.pieces.divisor | 1) * widest_access_bytes;
        Long pitch = unpadded;
        for (int axis = 0; axis < image_axis && pitch < int_max; ++axis) {
            image.pitches[axis] = static_cast<int>(pitch);
            pitch *= box[axis];
            unpadded = unpadded * tile[axis] % bank_line_bytes;
            pitch += (unpadded - pitch) & (bank_line_bytes - 1);
        }
        image.pitches[image_axis] = static_cast<int>(pitch);
        return static_cast<double>(pitch) * box[image_axis];
    }

    /// Returns the bytes of LDS that it takes.
    double place_in_lds(const Pixel& tile) const {
        const Long terms = job_.terms();
        const Pixel halo = halo_of(tile);
        if (max(max(halo[0], halo[1]), max(halo[2], halo[image_axis])) > longest_box ||
            max(max(tile[0], tile[1]), tile[2]) > longest_box) {
            return int_max;
        }
        constexpr int entry_bytes = sizeof(BoxPixel);
        job_.halo.table = static_cast<int>(
            min(round_up<Long>(instance_.m * static_cast<Long>(sizeof(Pixel)) + (terms + 1) * 4,
                               entry_bytes),
                Long{lds_bytes_}));
        job_.other.table =
            job_.halo.table + min(PixelGrid::count_of(halo), lds_bytes_) * entry_bytes;
        const Long tables =
            job_.other.table +
            (instance_.is_filter_gradient ? PixelGrid::count_of(tile) * entry_bytes : 0);
        Long other = round_up<Long>(terms, 2) * instance_.n * widest_access_bytes;
        double patches = instance_.waves_m * 16.0 * halo_patch_pitch(instance_) * 4;
        if (instance_.is_filter_gradient) {
            set_pitches(job_.other, tile, tile);
            other = round_up<Long>(PixelGrid::count_of(tile), 16) * job_.other.pitches[0];
            patches = 0;
        }
        job_.other.start = static_cast<int>(round_up<Long>(tables, 128));
        job_.halo.start = static_cast<int>(min(job_.other.start + other, int_max));
        return job_.halo.start + max(set_pitches(job_.halo, halo, tile), patches);
    }

    void lay_out(const Pixel& tile) const {
        place_in_lds(tile);
        job_.tile_pixels = job_.other.pixels = PixelGrid::of(tile);
        job_.halo.pixels = PixelGrid::of(halo_of(tile));
    }

    double tile_cycles(const Pixel& tile) const {
        const int pixels = PixelGrid::count_of(tile);
        double multiplying = halo_multiply_cycles(instance_, job_.terms());
        double loading = halo_loading_cycles(
            PixelGrid::count_of(halo_of(tile)) * job_.halo.pieces.divisor, job_.halo.is_vector);
        if (instance_.is_filter_gradient) {
            multiplying *= static_cast<double>(round_up(pixels, 16)) / instance_.m;
            loading +=
                halo_loading_cycles(pixels * job_.other.pieces.divisor, job_.other.is_vector);
        }
        // Other blocks hide most of a block's waits for memory.
        constexpr double waiting = 2000;
        return multiplying + loading +
               waiting / (instance_.blocks_per_unit * instance_.blocks_per_unit);
    }

    /// The shortest that cuts an axis into as few parts as `most` does.
    int balanced(int axis, int most) const {
        const int length = stencil_.output.lengths[axis];
        return ceil_div(length, ceil_div(length, most));
    }

    /// Makes the tile as tall as fits. False if even one row does not.
    bool fill_up(Pixel& tile) const {
        tile[1] = balanced(1, instance_.m / (tile[0] * tile[2]));
        tile[image_axis] = balanced(image_axis, instance_.m / (tile[0] * tile[1] * tile[2]));
        while (place_in_lds(tile) > lds_bytes_) {
            const int axis = tile[image_axis] > 1 ? image_axis : 1;
            if (tile[axis] == 1) return false;
            tile[axis] = balanced(axis, tile[axis] - 1);
        }
        return true;
    }

    Result<Pixel> best_tile() const {
        Pixel best{};
        double least_cycles = 0;
        for (int most_width = min(instance_.m, 128); most_width > 0;) {
            const int width = balanced(0, most_width);
            most_width = width - 1;
            for (int depth = 1;
                 depth * width <= instance_.m && depth < 2 * stencil_.output.lengths[2];
                 depth *= 2) {
                Pixel tile{width, 1, balanced(2, depth), 1};
                if (!fill_up(tile)) continue;
                double cycles = tile_cycles(tile);
                for (int axis = 0; axis <= image_axis; ++axis) {
                    cycles *= ceil_div(stencil_.output.lengths[axis], tile[axis]);
                }
                if (best[0] == 0 || cycles < least_cycles) {
                    best = tile;
                    least_cycles = cycles;
                }
            }
        }
        if (best[0] > 0) return best;
        return Status::unsupported(
            "one pixel's halo is over {} long, or with the filters needs more than this instance's "
            "{} bytes of LDS",
            longest_box, lds_bytes_);
    }

    const GemmInstance& instance_;
    int lds_bytes_;
    HaloJob& job_;
    const Stencil& stencil_;
};

}  // namespace wavetile::detail
