// The halo kernel's arguments, and the sizes that it and the host must agree on.
#pragma once

#include "wavetile/core/target.hpp"
#include "wavetile/kernel/direct/stencil.hpp"

namespace wavetile::detail {

/// What a block works out once about a pixel of a box, since it is the same in every tile.
struct BoxPixel {
    /// In elements, from the box's corner.
    UnsignedLong global_offset;
    int lds_offset;
    /// A byte for each axis, with its top bit set, so that a subtraction compares all four.
    Word position;
};

/// Along each axis, as a `BoxPixel` has 7 bits for it.
inline constexpr int longest_box = 128;

/// A box of pixels in LDS, with a run of channels of each in pieces of 16 bytes.
struct LdsImage {
    PixelGrid pixels;
    FastDivisor pieces;
    /// In bytes.
    int start;
    Pixel pitches;
    /// Where its `BoxPixel`s start.
    int table;
    /// Whether the pieces are whole and aligned in global memory.
    bool is_vector;
    /// Where a pixel's run is a row of taps: it starts `first + step * x` elements into the image's
    /// row, of which only `length` exist. All are 0 otherwise.
    struct {
        int first;
        int step;
        int length;
    } row;

    WAVETILE_HOST_DEVICE constexpr int offset(const Pixel& pixel) const {
        int sum = 0;
        WAVETILE_UNROLL
        for (int axis = 0; axis < pixel.size(); ++axis) sum += pixel[axis] * pitches[axis];
        return sum;
    }
};

/// 16-bit channels in a piece.
inline constexpr int piece_channels = 8;

/// LDS holds a table of the tile's pixels, a table of the terms, and then what is named here. A
/// term is one piece of a group's channels under one tap.
struct HaloJob : StencilJob {
    PixelGrid tile_pixels;
    PixelGrid taps;
    FastDivisor pieces_per_group;
    /// Where a slab is part of one group's outputs, and not several groups.
    FastDivisor slabs_per_group;
    LdsImage halo;
    /// The output gradient's tile. Without one, the slab's filters lie at its `start`.
    LdsImage other;

    WAVETILE_HOST_DEVICE constexpr int terms() const {
        return taps.count * pieces_per_group.divisor;
    }
};

/// A wave's 16 rows of sums on their way out. The padding spreads them over the banks.
WAVETILE_HOST_DEVICE constexpr int halo_patch_pitch(const GemmInstance& instance) {
    return instance.n + 8;
}

WAVETILE_HOST_DEVICE constexpr int halo_lds_bytes(const GemmInstance& instance, Target target) {
    // The driver keeps 1 KiB for each block.
    return ((facts_of(target).lds_bytes + 1024) / instance.blocks_per_unit - 1024) / 128 * 128;
}

}  // namespace wavetile::detail
