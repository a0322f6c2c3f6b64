// What the direct convolution kernels' arguments share. Axes are in the order width, height, depth,
// image, and channels are contiguous.
#pragma once

#include "wavetile/kernel/arguments.hpp"

namespace wavetile::detail {

inline constexpr int image_axis = 3;
using Pixel = Array<int, image_axis + 1>;
inline constexpr MatrixShape pixels_by_channels{.row_axes = Pixel::size()};

struct Image {
    /// Its first element.
    const void* data;
    Pixel lengths;
    Strides strides;

    WAVETILE_HOST_DEVICE constexpr bool contains(const Pixel& pixel) const {
        bool is_inside = true;
        WAVETILE_UNROLL
        for (int axis = 0; axis < pixel.size(); ++axis) {
            is_inside = is_inside & is_within(pixel[axis], lengths[axis]);
        }
        return is_inside;
    }

    /// It wraps round for a pixel in the padding.
    WAVETILE_HOST_DEVICE constexpr UnsignedLong offset(const Pixel& pixel) const {
        UnsignedLong sum = 0;
        WAVETILE_UNROLL
        for (int axis = 0; axis < pixel.size(); ++axis) {
            sum += static_cast<UnsignedLong>(Long{pixel[axis]}) * strides[axis];
        }
        return sum;
    }
};

struct StencilFilter {
    const void* data;

    Long output_stride;
    Long group_stride;
    Long input_stride;
    Array<Long, image_axis> tap_strides;
};

/// A convolution with positive strides and dilations: along each axis, tap `t` of output pixel `p`
/// reads the input at `first + p * stride + t * dilation`. A phase of backward data is one too.
struct Stencil {
    Image input;
    /// Only a filter gradient reads it, but the lengths are always there.
    Image output;
    /// Not for a filter gradient.
    StencilFilter filter;
    Pixel first;
    Pixel stride;
    Pixel dilation;
    Pixel taps;
    int groups;
    /// The channels of one group.
    int inputs;
    int outputs;

    WAVETILE_HOST_DEVICE constexpr int tap_count() const { return taps[0] * taps[1] * taps[2]; }

    /// Where the first tap of an output pixel lies in the input.
    WAVETILE_HOST_DEVICE constexpr Pixel start_of(Pixel pixel) const {
        WAVETILE_UNROLL
        for (int axis = 0; axis < pixel.size(); ++axis) {
            pixel[axis] = first[axis] + pixel[axis] * stride[axis];
        }
        return pixel;
    }
};

/// Numbers the points of a box.
struct PixelGrid {
    Array<FastDivisor, image_axis> lengths;
    int count;

    WAVETILE_HOST_DEVICE static constexpr int count_of(const Pixel& box) {
        return box[0] * box[1] * box[2] * box[image_axis];
    }

    WAVETILE_HOST_DEVICE static constexpr PixelGrid of(const Pixel& box) {
        return {.lengths = {FastDivisor::of(max(box[0], 1)), FastDivisor::of(max(box[1], 1)),
                            FastDivisor::of(max(box[2], 1))},
                .count = count_of(box)};
    }

    WAVETILE_HOST_DEVICE constexpr Pixel at(int index) const {
        Pixel pixel{};
        WAVETILE_UNROLL
        for (int axis = 0; axis < image_axis; ++axis) pixel[axis] = lengths[axis].split_off(index);
        pixel[image_axis] = index;
        return pixel;
    }
};

/// A block keeps to one slab of the channels, and takes its share of the tiles of pixels. There are
/// `schedule.workers` shares. For a filter gradient each leaves a whole gradient in a slot.
struct alignas(16) StencilJob {
    Stencil stencil;
    /// Pixels by channels, or for a filter gradient output channels by (tap, input channel).
    Output output;
    Schedule schedule;
    FastDivisor slabs;
    PixelGrid tiles;
    Pixel tile;

    WAVETILE_HOST_DEVICE constexpr Pixel corner_of(int tile_index) const {
        Pixel corner = tiles.at(tile_index);
        WAVETILE_UNROLL
        for (int axis = 0; axis < corner.size(); ++axis) corner[axis] *= tile[axis];
        return corner;
    }
};

}  // namespace wavetile::detail
