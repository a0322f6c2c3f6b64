// What the halo kernels share: a block's slab of channels, and its tables in LDS.
//
// A tile has at most `m` pixels, and a slab `n` output channels. Each `k` of these read the same
// input channels. If `k` is `n` the slab is part of one group; otherwise it is groups of `k`
// outputs.
#pragma once

#include "wavetile/arch/mma_sync.hpp"
#include "wavetile/kernel/direct/halo_loader.hpp"
#include "wavetile/kernel/launch_order.hpp"

namespace wavetile::detail {

template <GemmInstance instance>
class HaloBlock {
public:
    static constexpr int threads = instance.waves_m * arch::warp_size;
    /// The outputs that one `mma.sync` operand of inputs serves. Smaller groups share a piece.
    static constexpr int reader_outputs = max<int>(instance.k, piece_channels);
    static constexpr int readers = instance.n / reader_outputs;

    WAVETILE_DEVICE HaloBlock(const HaloJob& job, Byte* lds) : job_(job), lds_(lds) {
        const Stencil& stencil = job.stencil;
        const int slab = job.slabs.split_off(share);
        constexpr int slab_groups = instance.n / instance.k;
        int group = slab * slab_groups;
        const int first_in_group = job.slabs_per_group.split_off(group) * instance.n;
        const int groups = min(slab_groups, stencil.groups - group);
        first_group = group;
        inputs = {group * stencil.inputs, groups * stencil.inputs};
        outputs = {group * stencil.outputs + first_in_group,
                   min(groups * stencil.outputs - first_in_group, instance.n)};
        fill_tables();
    }

    /// Within the tile. Rows past its pixels get one that no image contains.
    WAVETILE_DEVICE Pixel pixel_of(int row) const {
        return bit_cast<Pixel>(
            arch::load<arch::Space::lds, Pixel::size()>(pixel_table() + row * Pixel::size()));
    }

    /// Where a pixel's first tap lies in LDS.
    WAVETILE_DEVICE int halo_offset(int row) const {
        Pixel pixel = job_.tile_pixels.at(row < job_.tile_pixels.count ? row : 0);
        WAVETILE_UNROLL
        for (int axis = 0; axis < image_axis; ++axis) pixel[axis] *= job_.stencil.stride[axis];
        return job_.halo.start + job_.halo.offset(pixel);
    }

    /// From there to a term of the slab's first reader. The one past the last repeats it.
    WAVETILE_DEVICE int term_offset(int term) const {
        return arch::load<arch::Space::lds, 1>(term_table() + term).get(0);
    }

    WAVETILE_DEVICE int reader_offset(int reader) const {
        return reader * job_.pieces_per_group.divisor * widest_access_bytes;
    }

    WAVETILE_DEVICE void start_loading(const LdsImage& box, const Image& image, const Pixel& corner,
                                       const Channels& channels) const {
        HaloLoader<threads>(box, image, corner, channels, lds_).start();
    }

    WAVETILE_DEVICE static void finish_loading() {
        arch::wait_for_copies_to_lds();
        arch::block_barrier();
    }

    int share = arch::block_index();
    int first_group;
    /// Counted over all groups.
    Channels inputs;
    Channels outputs;

private:
    WAVETILE_DEVICE int* pixel_table() const { return reinterpret_cast<int*>(lds_); }
    WAVETILE_DEVICE int* term_table() const { return pixel_table() + instance.m * Pixel::size(); }

    WAVETILE_DEVICE void fill_tables() const {
        HaloLoader<threads>::fill_table(job_.halo, job_.stencil.input, lds_);
        if constexpr (instance.is_filter_gradient) {
            HaloLoader<threads>::fill_table(job_.other, job_.stencil.output, lds_);
        }
        WAVETILE_NO_UNROLL
        for (int row = arch::thread_index(); row < instance.m; row += threads) {
            Pixel pixel = job_.tile_pixels.at(row);
            if (row >= job_.tile_pixels.count) pixel[0] = -int_max;
            // A filter gradient needs only where the pixels lie.
            if constexpr (instance.is_filter_gradient) pixel[0] = halo_offset(row);
            arch::store<arch::Space::lds>(pixel_table() + row * Pixel::size(),
                                          bit_cast<Vector<int, Pixel::size()>>(pixel));
        }
        WAVETILE_NO_UNROLL
        for (int term = arch::thread_index(); term <= job_.terms(); term += threads) {
            int tap_index = max(min(term, job_.terms() - 1), 0);
            const int piece = job_.pieces_per_group.split_off(tap_index);
            Pixel tap = job_.taps.at(tap_index);
            WAVETILE_UNROLL
            for (int axis = 0; axis < image_axis; ++axis) tap[axis] *= job_.stencil.dilation[axis];
            const int offset = job_.halo.offset(tap) + piece * widest_access_bytes;
            arch::store<arch::Space::lds>(term_table() + term, bit_cast<Vector<int, 1>>(offset));
        }
    }

    const HaloJob& job_;
    Byte* lds_;
};

}  // namespace wavetile::detail
