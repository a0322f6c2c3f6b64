// Where the channels of a batch of images lie in memory.
#pragma once

namespace wavetile {

/// How packed tensors are laid out. Filters follow their images: KCYX with NCHW, KYXC with NHWC.
enum class ChannelOrder { channels_first, channels_last };

struct ChannelsFirst {
    static constexpr ChannelOrder order = ChannelOrder::channels_first;
};
struct ChannelsLast {
    static constexpr ChannelOrder order = ChannelOrder::channels_last;
};
using Nchw = ChannelsFirst;
using Nhwc = ChannelsLast;

}  // namespace wavetile
