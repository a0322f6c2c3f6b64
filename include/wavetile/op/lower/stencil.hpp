// Reads a `Stencil` off a convolution's views, which still have all of their axes.
#pragma once

#include "wavetile/kernel/direct/stencil.hpp"
#include "wavetile/op/lower/output.hpp"

namespace wavetile::detail {

class StencilReader {
public:
    WAVETILE_NOINLINE static Result<Stencil> read(const GemmViews& views, bool is_filter_gradient,
                                                  int element_bytes) {
        AffineMatrix patches = is_filter_gradient ? views.b : views.a;
        AffineMatrix pixels = is_filter_gradient ? views.a : views.d;
        if (is_filter_gradient) {
            patches.transpose();
            pixels.transpose();
        }
        WAVETILE_TRY(check_form(patches, pixels, is_filter_gradient));

        StencilReader reader(element_bytes);
        Stencil& stencil = reader.stencil_;
        stencil.groups = static_cast<int>(views.batch());
        stencil.inputs = static_cast<int>(patches.sides[column_side].axes[0].length);
        stencil.outputs = static_cast<int>(pixels.sides[column_side].length());
        reader.read_input(patches, is_filter_gradient ? views.b_data : views.a_data);
        reader.read_output(pixels, is_filter_gradient ? views.a_data : nullptr);
        if (!is_filter_gradient) reader.read_filter(views.b, views.b_data);
        return stencil;
    }

private:
    /// Far inside 32 bits, so that a kernel can add a few lengths, or multiply one by a stride.
    static constexpr Long longest = 1 << 20;
    static constexpr Long longest_step = 64;

    explicit StencilReader(int element_bytes) : element_bytes_(element_bytes) {}

    /// The views pad depth, height and width in that order.
    static int bound_of(int axis) { return max_bounds - 1 - axis; }
    static Long step_of(const AffineAxis& axis) { return axis.length > 1 ? axis.step.offset() : 0; }

    static bool has_contiguous_channels(const AffineMatrix& matrix) {
        const AffineAxis& channels = matrix.sides[column_side].axes[0];
        const AffineAxis& groups = matrix.sides[batch_side].axes[0];
        return !channels.is_bounded() && (channels.length == 1 || channels.step.offset() == 1) &&
               (groups.length == 1 || groups.step.offset() == channels.length);
    }

    static Status check_form(const AffineMatrix& patches, const AffineMatrix& pixels,
                             bool reads_pixels) {
        if (patches.sides[column_side].count != max_axes || !has_contiguous_channels(patches) ||
            (reads_pixels && !has_contiguous_channels(pixels))) {
            return Status::unsupported(
                "a direct kernel needs images that are not empty, with contiguous channels");
        }
        Long length = max(patches.sides[column_side].length(), pixels.sides[column_side].length()) *
                      patches.sides[batch_side].length();
        Long step = 0;
        for (int axis = 0; axis < image_axis; ++axis) {
            const int bound = bound_of(axis);
            const AffineAxis& pixel = patches.sides[row_side].axes[axis];
            length = max(max(length, pixel.length),
                         max(patches.limits[bound], abs(patches.origin.position(bound))));
            step =
                max(step, max(pixel.step.position(bound),
                              abs(patches.sides[column_side].axes[1 + axis].step.position(bound))));
        }
        if (length <= longest && step <= longest_step &&
            patches.sides[row_side].length() < int_max / 2) {
            return {};
        }
        return Status::unsupported(
            "a direct kernel takes under 2^30 pixels, lengths up to {}, and strides and dilations "
            "up to {}",
            longest, longest_step);
    }

    const void* element(const void* data, Long offset) const {
        return moved_by(data, offset * element_bytes_);
    }

    void read_input(const AffineMatrix& patches, const void* data) {
        Long offset = patches.origin.offset();
        for (int axis = 0; axis < image_axis; ++axis) {
            const int bound = bound_of(axis);
            const AffineAxis& pixel = patches.sides[row_side].axes[axis];
            const AffineAxis& tap = patches.sides[column_side].axes[1 + axis];
            const Long stride = pixel.step.offset() / pixel.step.position(bound);
            const Long dilation = tap.step.position(bound);
            offset -= patches.origin.position(bound) * stride;
            stencil_.input.lengths[axis] = static_cast<int>(patches.limits[bound]);
            stencil_.input.strides[axis] = stride;
            stencil_.stride[axis] = static_cast<int>(pixel.step.position(bound));
            stencil_.dilation[axis] = static_cast<int>(abs(dilation));
            stencil_.taps[axis] = static_cast<int>(tap.length);
            // Backward data meets the taps from right to left.
            reversed_taps_[axis] = dilation < 0 ? max<Long>(tap.length - 1, 0) : 0;
            stencil_.first[axis] =
                static_cast<int>(patches.origin.position(bound) + reversed_taps_[axis] * dilation);
        }
        const AffineAxis& images = patches.sides[row_side].axes[image_axis];
        stencil_.input.data = element(data, offset);
        stencil_.input.lengths[image_axis] = static_cast<int>(images.length);
        stencil_.input.strides[image_axis] = step_of(images);
        stencil_.stride[image_axis] = stencil_.dilation[image_axis] = stencil_.taps[image_axis] = 1;
    }

    void read_output(const AffineMatrix& pixels, const void* data) {
        if (data != nullptr) stencil_.output.data = element(data, pixels.origin.offset());
        for (int axis = 0; axis <= image_axis; ++axis) {
            stencil_.output.lengths[axis] =
                static_cast<int>(pixels.sides[row_side].axes[axis].length);
            stencil_.output.strides[axis] = step_of(pixels.sides[row_side].axes[axis]);
        }
    }

    void read_filter(const AffineMatrix& filter, const void* data) {
        const AffineSide& terms = filter.sides[column_side];
        Long offset = filter.origin.offset();
        for (int axis = 0; axis < image_axis; ++axis) {
            const Long step = step_of(terms.axes[1 + axis]);
            offset += reversed_taps_[axis] * step;
            stencil_.filter.tap_strides[axis] = reversed_taps_[axis] > 0 ? -step : step;
        }
        stencil_.filter.data = element(data, offset);
        stencil_.filter.output_stride = step_of(filter.sides[row_side].axes[0]);
        stencil_.filter.group_stride = step_of(filter.sides[batch_side].axes[0]);
        stencil_.filter.input_stride = step_of(terms.axes[0]);
    }

    int element_bytes_;
    Stencil stencil_{};
    Array<Long, image_axis> reversed_taps_{};
};

/// Whether every pixel's channels start at a multiple of `vector` elements.
inline bool is_aligned(const Image& image, int vector, int element_bytes) {
    Long offsets = address_of(image.data) / element_bytes;
    for (int axis = 0; axis <= image_axis; ++axis) {
        offsets |= image.lengths[axis] > 1 ? image.strides[axis] : 0;
    }
    return offsets % vector == 0;
}

/// The result's view with the groups joined to its channels. Its pixels keep their axes.
WAVETILE_NOINLINE inline AffineMatrix with_all_channels(AffineMatrix d, bool is_filter_gradient) {
    AffineSide& channels = d.sides[is_filter_gradient ? row_side : column_side];
    channels.axes[channels.count++] = d.sides[batch_side].axes[0];
    channels.coalesce();
    d.sides[batch_side] = {1, {{{1, {}}}}};
    if (is_filter_gradient) d.simplify();
    for (AffineAxis& axis : d.sides[row_side]) {
        if (axis.length == 1) axis.step = {};
    }
    return d;
}

/// All of a direct kernel's job but how it is cut into slabs and tiles.
WAVETILE_NOINLINE inline Status lower_stencil(const KernelRecord& kernel, const Call& call,
                                              const GemmViews& views, StencilJob& job,
                                              LoweredGemm& lowered) {
    const bool is_filter_gradient = kernel.instance.is_filter_gradient;
    const auto stencil = StencilReader::read(views, is_filter_gradient, kernel.input.bytes);
    if (!stencil) return stencil.status();
    job.stencil = *stencil;
    lowered.arguments.note_address(&job.stencil.input.data);
    lowered.arguments.note_address(is_filter_gradient ? &job.stencil.output.data
                                                      : &job.stencil.filter.data);
    lowered.size = size_of(kernel, views);
    return lower_output(kernel, call, with_all_channels(views.d, is_filter_gradient), {1, 1, 1},
                        lowered);
}

inline void cut_into_tiles(StencilJob& job, const Pixel& tile) {
    Pixel counts{};
    for (int axis = 0; axis <= image_axis; ++axis) {
        counts[axis] = ceil_div(job.stencil.output.lengths[axis], tile[axis]);
    }
    job.tile = tile;
    job.tiles = PixelGrid::of(counts);
}

}  // namespace wavetile::detail
