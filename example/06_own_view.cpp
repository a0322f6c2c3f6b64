// A view of your own in the stock kernel: a 1-D convolution whose padding wraps round.
#include <wavetile/view_gemm.hpp>

#include "support.hpp"

// A transform from one index to one: it pads `period` elements with `margin` more at each end.
struct Circular {
    static constexpr int lower_rank = 1, upper_rank = 1;
    int period, margin;

    template <int dimension>
    WAVETILE_HOST_DEVICE constexpr wt::Long length() const {
        return period + 2 * margin;
    }
    template <class Index>
    WAVETILE_HOST_DEVICE constexpr wt::Array<Index, 1> lower(
        const wt::Array<Index, 1>& index) const {
        return {(index[0] + period - margin) % period};
    }
};

int main() {
    constexpr int width = 50, channels = 24, taps = 3, filters = 40;
    const Tensor x(width * channels), w(filters * taps * channels), y(width * filters);

    const auto patches = wt::packed(width, channels) |
                         wt::transform<0>(Circular{.period = width, .margin = 1}) |
                         wt::window<0>(taps) | wt::merge(wt::dims<0>, wt::dims<1, 2>);
    const wt::ViewProblem problem{patches, wt::packed(filters, taps * channels),
                                  wt::packed(width, filters)};
    require(wt::ViewGemm<wt::f16>::run(problem, {x.data(), w.data(), y.data()}));

    // An ordinary convolution gives the same, on a copy with the ends repeated.
    const auto image = x.on_host();
    std::vector<wt::f16> wrapped(image.end() - channels, image.end());
    wrapped.insert(wrapped.end(), image.begin(), image.end());
    wrapped.insert(wrapped.end(), image.begin(), image.begin() + channels);
    const wt::ConvProblem<1> plain{
        .in_channels = channels, .out_channels = filters, .input = {width + 2}, .filter = {taps}};
    return check(wt::reference::convolution(plain, wt::ConvDirection::forward, wt::Nhwc::order),
                 Tensor(wrapped), w, y);
}
