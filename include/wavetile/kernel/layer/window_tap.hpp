// The taps of one output of the window kernel. Those that would fall in the padding are left out.
#pragma once

#include "wavetile/kernel/layer/window_jobs.hpp"

namespace wavetile::detail {

struct WindowTap {
    /// In the tensors that the taps read.
    int pixel;
    /// Its place in the whole window, in row-major order.
    int number;
    /// For a gradient: how many of that window's elements are not padding.
    int real_elements;
};

/// In row-major order: the pixels of a window, or for a gradient the windows that cover a pixel.
template <int rank, bool is_gradient>
class WindowTaps {
public:
    WAVETILE_DEVICE WindowTaps(const WindowJob& job, int pixel) : job_(job) {
        WAVETILE_UNROLL
        for (int i = rank - 1; i >= 0; --i) {
            const WindowAxis& axis = job.axes[i];
            const int position = i == 0 ? pixel : axis.length.split_off(pixel);
            if constexpr (is_gradient) {
                anchor_[i] = position + axis.pad_before;
                const int beyond = anchor_[i] - axis.window;
                first_[i] = beyond < 0 ? 0 : axis.stride.quotient(beyond) + 1;
                end_[i] = min(axis.stride.quotient(anchor_[i]) + 1, axis.tapped_length);
            } else {
                anchor_[i] = position * axis.stride.divisor - axis.pad_before;
                first_[i] = max(anchor_[i], 0);
                end_[i] = min(anchor_[i] + axis.window, axis.tapped_length);
            }
            at_[i] = first_[i];
            count_ *= max(end_[i] - first_[i], 0);
        }
    }

    WAVETILE_DEVICE int count() const { return count_; }

    WAVETILE_DEVICE WindowTap current() const {
        WindowTap tap{.pixel = 0, .number = 0, .real_elements = 1};
        WAVETILE_UNROLL
        for (int i = 0; i < rank; ++i) {
            const WindowAxis& axis = job_.axes[i];
            tap.pixel = tap.pixel * axis.tapped_length + at_[i];
            if constexpr (is_gradient) {
                const int padded_start = at_[i] * axis.stride.divisor;
                const int start = padded_start - axis.pad_before;
                tap.number = tap.number * axis.window + anchor_[i] - padded_start;
                tap.real_elements *= min(start + axis.window, axis.length.divisor) - max(start, 0);
            } else {
                tap.number = tap.number * axis.window + at_[i] - anchor_[i];
            }
        }
        return tap;
    }

    WAVETILE_DEVICE void advance() {
        bool carries = true;
        WAVETILE_UNROLL
        for (int i = rank - 1; i >= 0; --i) {
            if (carries) ++at_[i];
            carries = i > 0 && carries && at_[i] == end_[i];
            if (carries) at_[i] = first_[i];
        }
    }

private:
    const WindowJob& job_;
    /// Where the window starts; for a gradient, the pixel's place in the padded image.
    Array<int, rank> anchor_{};
    Array<int, rank> first_{};
    Array<int, rank> end_{};
    Array<int, rank> at_{};
    int count_ = 1;
};

}  // namespace wavetile::detail
