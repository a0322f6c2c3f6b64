// The shape of the halo kernel's tiles of pixels, and what lies where in LDS for one.
#pragma once

#include "wavetile/op/lower/stencil.hpp"
#include "wavetile/op/plan/stencil_costs.hpp"

namespace wavetile::detail {

/// The job must have its slabs already.
class HaloTiles {
public:
    HaloTiles(const KernelRecord& kernel, HaloJob& job)
        : instance_(kernel.instance),
          lds_bytes_(kernel.entry.lds_bytes),
          job_(job),
          stencil_(job.stencil) {}

    Result<Pixel> best() const {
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
                double cycles = cycles_of(tile);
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

    void lay_out(const Pixel& tile) const {
        place_in_lds(tile);
        job_.tile_pixels = job_.other.pixels = PixelGrid::of(tile);
        job_.halo.pixels = PixelGrid::of(halo_of(tile));
    }

    double cycles_of(const Pixel& tile) const {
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

private:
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

    const GemmInstance& instance_;
    int lds_bytes_;
    HaloJob& job_;
    const Stencil& stencil_;
};

}  // namespace wavetile::detail
