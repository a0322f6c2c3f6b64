// A convolution's sizes. All three directions take the sizes of the forward problem.
#pragma once

#include "wavetile/core/array.hpp"
#include "wavetile/problem/channel_order.hpp"

namespace wavetile {

enum class ConvDirection { forward, backward_data, backward_weight };

/// On each axis, output position `p` and tap `t` read input position
/// `p * stride + t * dilation - pad_before`, or zero outside the image. Axes run outermost first.
template <int rank>
struct ConvProblem {
    static_assert(rank >= 1 && rank <= 3, "a convolution has 1, 2 or 3 spatial dimensions");
    using Axes = Array<Long, rank>;
    /// Images: batch, channel, then the axes. Filters: output channel, input channel within the
    /// group, then the axes. The order is the same whatever the layout.
    using Dimensions = Array<Long, rank + 2>;

    Long batch = 1;
    Long in_channels = 0;
    Long out_channels = 0;
    /// Each group of input channels feeds only its own group of output channels.
    Long groups = 1;
    Axes input{};
    Axes filter{};
    Axes stride = Axes::filled(1);
    Axes dilation = Axes::filled(1);
    Axes pad_before{};
    Axes pad_after{};
    /// True convolution rather than cross-correlation: tap `t` uses the filter's element
    /// `filter - 1 - t`.
    bool flip_filter = false;
    /// In elements. All zeros means packed, in the operation's layout.
    Dimensions input_strides{};
    Dimensions filter_strides{};
    Dimensions output_strides{};

    // The rest is meaningful only once `validate` has accepted the problem.

    constexpr Axes output() const {
        Axes lengths{};
        for (int axis = 0; axis < rank; ++axis) {
            const Long padded = pad_before[axis] + input[axis] + pad_after[axis];
            lengths[axis] = (padded - dilation[axis] * (filter[axis] - 1) - 1) / stride[axis] + 1;
        }
        return lengths;
    }

    struct Tensor {
        Dimensions lengths;
        Dimensions strides;

        constexpr Long size() const {
            Long elements = 1;
            for (const Long length : lengths) elements *= length;
            return elements;
        }
        /// Elements from the first to the last, gaps included.
        constexpr Long span() const {
            Long last = 0;
            for (int i = 0; i < rank + 2; ++i) last += (lengths[i] - 1) * strides[i];
            return size() == 0 ? 0 : last + 1;
        }
    };

    constexpr Tensor input_tensor(ChannelOrder order) const {
        return tensor(batch, in_channels, input, input_strides, order);
    }
    constexpr Tensor filter_tensor(ChannelOrder order) const {
        return tensor(out_channels, in_channels / groups, filter, filter_strides, order);
    }
    constexpr Tensor output_tensor(ChannelOrder order) const {
        return tensor(batch, out_channels, output(), output_strides, order);
    }

    /// Two for each multiplication, the same in every direction.
    constexpr double flops() const {
        const Long channels_per_group = in_channels / groups;
        double count = 2 * static_cast<double>(batch) * static_cast<double>(out_channels) *
                       static_cast<double>(channels_per_group);
        for (const Long length : output()) count *= static_cast<double>(length);
        for (const Long length : filter) count *= static_cast<double>(length);
        return count;
    }

private:
    WAVETILE_NOINLINE static constexpr Tensor tensor(Long count, Long channels, const Axes& axes,
                                                     const Dimensions& given_strides,
                                                     ChannelOrder order) {
        Tensor result{.lengths = {count, channels}, .strides = given_strides};
        for (int axis = 0; axis < rank; ++axis) result.lengths[2 + axis] = axes[axis];
        if (!(given_strides == Dimensions{})) return result;

        Long next_stride = 1;
        const auto place = [&](int dimension) {
            result.strides[dimension] = next_stride;
            if (result.lengths[dimension] > 0) next_stride *= result.lengths[dimension];
        };
        if (order == ChannelOrder::channels_last) place(1);
        for (int axis = rank - 1; axis >= 0; --axis) place(2 + axis);
        if (order == ChannelOrder::channels_first) place(1);
        place(0);
        return result;
    }
};

}  // namespace wavetile
