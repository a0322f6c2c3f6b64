// Convolution as GEMMs over views. Every rank is treated as 3-D: axes of length 1 drop out when a
// view is simplified.
#pragma once

#include "wavetile/op/contraction.hpp"
#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/tensor/fold.hpp"

namespace wavetile::detail {

struct ConvAxis {
    Long input = 1;
    Long output = 1;
    Long taps = 1;
    Long stride = 1;
    Long dilation = 1;
    Long pad_before = 0;
    Long pad_after = 0;
};

/// The filter's taps along one axis that a GEMM uses.
struct TapRange {
    Long first;
    Long count;
    Long step;
};

/// Backward data with a stride is one GEMM for each remainder of the input position by the stride.
/// Such a phase meets only some of the taps, and sees the output gradient with a stride of 1.
/// Phases write different pixels, and one with no taps writes zeros, so nothing is cleared or added
/// to.
struct Phase {
    Long first_position;
    Long positions;
    TapRange taps;
    /// Position `i` and tap `j` of the phase read the output gradient at
    /// `i + first_output - j * output_step`.
    Long first_output;
    Long output_step;
    Long pad_before = 0;
    Long pad_after = 0;

    WAVETILE_NOINLINE static Phase of(const ConvAxis& axis, Long remainder) {
        const Long common = gcd(axis.stride, axis.dilation);
        const Long period = axis.stride / common;
        const Long padded = remainder + axis.pad_before;
        Long tap = 0;
        while (tap < min(period, axis.taps) && (padded - tap * axis.dilation) % axis.stride != 0) {
            ++tap;
        }
        Phase phase{.first_position = remainder,
                    .positions = ceil_div(axis.input - remainder, axis.stride),
                    .taps = {.first = tap,
                             .count = tap < period ? ceil_div(axis.taps - tap, period) : 0,
                             .step = period},
                    .first_output = (padded - tap * axis.dilation) / axis.stride,
                    .output_step = axis.dilation / common};
        phase.pad_before =
            max<Long>((phase.taps.count - 1) * phase.output_step - phase.first_output, 0);
        phase.pad_after = max<Long>(phase.first_output + phase.positions - axis.output, 0);
        return phase;
    }
};

/// A template only so that a file compiles just the directions that it uses.
template <ConvDirection direction>
class ConvViews final : public Contraction {
    static constexpr bool is_forward = direction == ConvDirection::forward;
    static constexpr bool is_backward_data = direction == ConvDirection::backward_data;

public:
    Array<const char*, 3> names =
        is_forward         ? Array<const char*, 3>{"input", "filter", "output"}
        : is_backward_data ? Array<const char*, 3>{"output_gradient", "filter", "input_gradient"}
                           : Array<const char*, 3>{"output_gradient", "input", "filter_gradient"};

    template <int rank>
    WAVETILE_NOINLINE ConvViews(const ConvProblem<rank>& problem, ChannelOrder order)
        : groups_(problem.groups), flips_(problem.flip_filter) {
        const auto output = problem.output();
        for (int i = 0; i < rank; ++i) {
            axes_[3 - rank + i] = ConvAxis{.input = problem.input[i],
                                           .output = output[i],
                                           .taps = problem.filter[i],
                                           .stride = problem.stride[i],
                                           .dilation = problem.dilation[i],
                                           .pad_before = problem.pad_before[i],
                                           .pad_after = problem.pad_after[i]};
        }
        const StridedTensor x = widened(problem.input_tensor(order));
        const StridedTensor y = widened(problem.output_tensor(order));
        StridedTensor w = widened(problem.filter_tensor(order));
        if (is_backward_data) w.contiguous_dimensions = {0, 1};
        tensors_ = is_forward         ? StridedTensors{x, w, y}
                   : is_backward_data ? StridedTensors{y, w, x}
                                      : StridedTensors{y, x, w};
    }

    const StridedTensors& tensors() const { return tensors_; }

    Long gemm_count() const override {
        return is_backward_data ? phase_count(0) * phase_count(1) * phase_count(2) : 1;
    }

    WAVETILE_NOINLINE AffineMatrix view(Role role, Long gemm,
                                        const StridedTensors& tensors) const override {
        const StridedTensor& tensor = tensors[role];
        // The taps and channels of a reduction go in the order in which the image has them.
        const StridedTensor& image =
            tensors[is_forward || is_backward_data ? first_operand : second_operand];
        const bool channels_last = image.strides[1] <= image.strides[4];
        if constexpr (is_forward) {
            if (role == first_operand) return patches(tensor, channels_last);
            return role == second_operand ? filter_rows(tensor, channels_last) : pixels(tensor);
        } else if constexpr (is_backward_data) {
            const Long d = gemm / phase_count(2) / phase_count(1),
                       h = gemm / phase_count(2) % phase_count(1);
            const Array<Phase, 3> phase{Phase::of(axes_[0], d), Phase::of(axes_[1], h),
                                        Phase::of(axes_[2], gemm % phase_count(2))};
            if (role == first_operand) return gradient_patches(tensor, phase, channels_last);
            return role == second_operand ? filter_columns(tensor, phase, channels_last)
                                          : phase_pixels(tensor, phase);
        } else {
            if (role == result) return filter_rows(tensor, channels_last);
            AffineMatrix by_pixel =
                role == first_operand ? pixels(tensor) : patches(tensor, channels_last);
            by_pixel.transpose();
            return by_pixel;
        }
    }

private:
    template <class Tensor>
    WAVETILE_NOINLINE static StridedTensor widened(const Tensor& tensor) {
        constexpr int rank = decltype(tensor.lengths)::size();
        StridedTensor wide{.data = nullptr, .lengths = {1, 1, 1, 1, 1}, .strides = {}};
        for (int i = 0; i < rank; ++i) {
            wide.lengths[i < 2 ? i : i + 5 - rank] = tensor.lengths[i];
            wide.strides[i < 2 ? i : i + 5 - rank] = tensor.strides[i];
        }
        return wide;
    }

    Long phase_count(int axis) const { return min(axes_[axis].stride, axes_[axis].input); }

    static auto plain(const StridedTensor& tensor) {
        const auto dimension = [&](int i) { return axis(tensor.lengths[i], tensor.strides[i]); };
        return strided(dimension(0), dimension(1), dimension(2), dimension(3), dimension(4));
    }

    /// (image, group, channel, depth, height, width)
    auto images(const StridedTensor& tensor) const {
        return plain(tensor) | unmerge<1>(groups_, tensor.lengths[1] / groups_);
    }

    /// (group, output channel, input channel, z, y, x), with only these taps.
    auto filters(const StridedTensor& tensor, Array<TapRange, 3> taps) const {
        for (int i = 0; flips_ && i < 3; ++i) {
            taps[i] = {axes_[i].taps - 1 - taps[i].first, taps[i].count, -taps[i].step};
        }
        const auto [z, y, x] = taps.elements;
        return plain(tensor) | unmerge<0>(groups_, tensor.lengths[0] / groups_) |
               slice<3>(z.first, z.count, z.step) | slice<4>(y.first, y.count, y.step) |
               slice<5>(x.first, x.count, x.step);
    }

    /// From (image, group, channel, depth, z, height, y, width, x) to group by pixel by (tap,
    /// channel).
    static AffineMatrix windows_as_rows(const auto& windows, bool channels_last) {
        return channels_last ? fold(windows | merge(dims<1>, dims<0, 3, 5, 7>, dims<4, 6, 8, 2>))
                             : fold(windows | merge(dims<1>, dims<0, 3, 5, 7>, dims<2, 4, 6, 8>));
    }

    WAVETILE_NOINLINE AffineMatrix patches(const StridedTensor& input, bool channels_last) const {
        const auto& [d, h, w] = axes_.elements;
        return windows_as_rows(
            images(input) | pad<3>(d.pad_before, d.pad_after) | pad<4>(h.pad_before, h.pad_after) |
                pad<5>(w.pad_before, w.pad_after) | window<3>(d.taps, d.stride, d.dilation) |
                window<5>(h.taps, h.stride, h.dilation) | window<7>(w.taps, w.stride, w.dilation),
            channels_last);
    }

    /// Group by output channel by (tap, input channel).
    WAVETILE_NOINLINE AffineMatrix filter_rows(const StridedTensor& filter,
                                               bool channels_last) const {
        const auto all = filters(
            filter, {{{0, axes_[0].taps, 1}, {0, axes_[1].taps, 1}, {0, axes_[2].taps, 1}}});
        return channels_last ? fold(all | merge(dims<0>, dims<1>, dims<3, 4, 5, 2>))
                             : fold(all | merge(dims<0>, dims<1>, dims<2, 3, 4, 5>));
    }

    /// Group by pixel by channel.
    WAVETILE_NOINLINE AffineMatrix pixels(const StridedTensor& image) const {
        return fold(images(image) | merge(dims<1>, dims<0, 3, 4, 5>, dims<2>));
    }

    template <int dimension>
    static auto backward_window(const Phase& phase) {
        return embed<dimension>(phase.pad_before + phase.first_output,
                                axis(phase.positions, Long{1}),
                                axis(phase.taps.count, -phase.output_step));
    }

    WAVETILE_NOINLINE AffineMatrix gradient_patches(const StridedTensor& gradient,
                                                    const Array<Phase, 3>& phase,
                                                    bool channels_last) const {
        const auto& [d, h, w] = phase.elements;
        return windows_as_rows(images(gradient) | pad<3>(d.pad_before, d.pad_after) |
                                   pad<4>(h.pad_before, h.pad_after) |
                                   pad<5>(w.pad_before, w.pad_after) | backward_window<3>(d) |
                                   backward_window<5>(h) | backward_window<7>(w),
                               channels_last);
    }

    /// Group by input channel by (tap, output channel).
    WAVETILE_NOINLINE AffineMatrix filter_columns(const StridedTensor& filter,
                                                  const Array<Phase, 3>& phase,
                                                  bool channels_last) const {
        const auto some = filters(filter, {phase[0].taps, phase[1].taps, phase[2].taps});
        return channels_last ? fold(some | merge(dims<0>, dims<2>, dims<3, 4, 5, 1>))
                             : fold(some | merge(dims<0>, dims<2>, dims<1, 3, 4, 5>));
    }

    WAVETILE_NOINLINE AffineMatrix phase_pixels(const StridedTensor& image,
                                                const Array<Phase, 3>& phase) const {
        const auto& [d, h, w] = phase.elements;
        return fold(images(image) | slice<3>(d.first_position, d.positions, axes_[0].stride) |
                    slice<4>(h.first_position, h.positions, axes_[1].stride) |
                    slice<5>(w.first_position, w.positions, axes_[2].stride) |
                    merge(dims<1>, dims<0, 3, 4, 5>, dims<2>));
    }

    Array<ConvAxis, 3> axes_{};
    Long groups_;
    bool flips_;
    StridedTensors tensors_{};
};

}  // namespace wavetile::detail
