// A convolution as the readers collect it: of any rank, and with its arguments' names.
#pragma once

#include <span>
#include <vector>

#include "workload/text.hpp"
#include "workload/workload.hpp"

namespace wavetile::profiler {

/// In an image's terms: NCHW, NHWC and CHWN.
enum class TensorLayout { channels_first, channels_last, batch_last };

struct ConvAxis {
    Argument input;
    Argument filter;
    Argument stride;
    Argument dilation;
    Argument pad_before;
    Argument pad_after;
    /// Only a transposed convolution has any.
    Argument output_padding;
};

struct ConvShape {
    Argument batch;
    /// Both are totals over the groups.
    Argument in_channels;
    Argument out_channels;
    Argument groups;
    /// One to three, outermost first.
    std::vector<ConvAxis> axes;
    TensorLayout input_layout = TensorLayout::channels_first;
    TensorLayout filter_layout = TensorLayout::channels_first;
    TensorLayout output_layout = TensorLayout::channels_first;
    bool is_transposed = false;
};

/// `direction` is in the shape's own terms. Throws a `Failure` that names the argument at fault.
ConvWorkload conv_workload(const ConvShape& shape, ConvDirection direction,
                           const ElementTypes& types);

/// Whether both sets of strides put every element in the same place.
bool is_same_layout(std::span<const Long> lengths, std::span<const Long> first,
                    std::span<const Long> second);

}  // namespace wavetile::profiler
