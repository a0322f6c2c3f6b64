// What each algorithm number means. A number is an index into its table. Here and in the other
// files of the drivers, "the original" is Composable Kernel's drivers of 2021.
#pragma once

#include <array>
#include <span>

#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/problem/gemm_validation.hpp"

namespace wavetile::profiler {

/// All that tells one convolution algorithm from another here.
struct ConvKernel {
    ChannelOrder order;
    /// DLOPS: each lane multiplies and adds, and the matrix cores stay idle.
    bool is_dlops = false;
    /// A and B change places, against the library's choice.
    bool swap_operands = false;
    bool splits_k = false;

    bool operator==(const ConvKernel&) const = default;
};

struct ConvAlgorithm {
    const char* name;
    ConvKernel kernel;
};

inline constexpr std::array forward_algorithms{
    ConvAlgorithm{"v4r4_dlops_nchw_kcyx_nkhw", {.order = Nchw::order, .is_dlops = true}},
    ConvAlgorithm{"v4r4r2_dlops_nhwc_kyxc_nhwk", {.order = Nhwc::order, .is_dlops = true}},
    ConvAlgorithm{"v6r1_dlops_nchw_kcyx_nkhw", {.order = Nchw::order, .is_dlops = true}},
    ConvAlgorithm{"v5r1_dlops_nchw_kcyx_nkhw", {.order = Nchw::order, .is_dlops = true}},
    ConvAlgorithm{"v4r4r2_xdlops_nchw_kcyx_nkhw", {.order = Nchw::order}},
    ConvAlgorithm{"v4r4r4_xdlops_nhwc_kyxc_nhwk", {.order = Nhwc::order}},
};

/// The places in the table above of the online driver's numbers. The original's go up to 3, and 4
/// and 5 mean what they do offline.
inline constexpr std::array online_forward_algorithms{0, 2, 4, 5, 4, 5};

inline constexpr std::array backward_data_algorithms{
    ConvAlgorithm{"v4r1_xdlops_nhwc_kyxc_nhwk", {.order = Nhwc::order, .swap_operands = true}},
    ConvAlgorithm{"v4r1r2_xdlops_nhwc_kyxc_nhwk", {.order = Nhwc::order}},
};

inline constexpr std::array backward_weight_algorithms{
    ConvAlgorithm{"v4r4r2_xdlops_nchw_kcyx_nkhw", {.order = Nchw::order}},
    ConvAlgorithm{"v4r4r4_xdlops_nhwc_kyxc_nhwk", {.order = Nhwc::order, .swap_operands = true}},
    ConvAlgorithm{"v4r4r2_xdlops_atomic_nchw_kcyx_nkhw", {.order = Nchw::order, .splits_k = true}},
    ConvAlgorithm{"v4r4r4_xdlops_atomic_nhwc_kyxc_nhwk",
                  {.order = Nhwc::order, .swap_operands = true, .splits_k = true}},
    ConvAlgorithm{"v4r4r5_xdlops_atomic_nhwc_kyxc_nhwk", {.order = Nhwc::order, .splits_k = true}},
};

constexpr std::span<const ConvAlgorithm> conv_algorithms(ConvDirection direction) {
    if (direction == ConvDirection::forward) return forward_algorithms;
    if (direction == ConvDirection::backward_data) return backward_data_algorithms;
    return backward_weight_algorithms;
}

inline constexpr int gemm_algorithm_count = 8;

/// Each bit of the number makes one matrix column-major.
constexpr GemmOrders gemm_orders(int algorithm) {
    const auto order = [algorithm](int bit) {
        return (algorithm & bit) != 0 ? MatrixOrder::column_major : MatrixOrder::row_major;
    };
    return {.a = order(2), .b = order(1), .d = order(4)};
}

}  // namespace wavetile::profiler
