// A convolution's input as a matrix of patches, with no copy. A descriptor only says where each
// element is.
#include <iostream>
#include <wavetile/descriptors.hpp>
#include <wavetile/pictures.hpp>

namespace wt = wavetile;

int main() {
    // clang-format off
    const auto patches = wt::packed(4, 4)                            // an image of 4 x 4
                       | wt::pad<0>(1, 1) | wt::pad<1>(1, 1)         // a border of zeros
                       | wt::window<0>(3, 2) | wt::window<2>(3, 2)   // 3 x 3 taps, at a stride of 2
                       | wt::merge(wt::dims<0, 2>, wt::dims<1, 3>);  // positions x taps
    // clang-format on
    std::cout << patches << wt::picture_of_offsets(patches);

    // The last patch's centre is pixel (2, 2), and the first one's corner is in the border.
    const auto [offset, is_valid] = wt::locate(patches, 3, 4);
    return is_valid && offset == 2 * 4 + 2 && !wt::locate(patches, 0, 0).is_valid ? 0 : 1;
}
