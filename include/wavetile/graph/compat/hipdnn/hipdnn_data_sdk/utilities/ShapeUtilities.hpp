// hipDNN's helpers for dims and strides. They throw on bad arguments.
#pragma once

#include <stdexcept>

#include "wavetile/graph/strides.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace hipdnn_data_sdk::utilities {

inline std::vector<std::int64_t> generateStrides(const std::vector<std::int64_t>& dims,
                                                 const std::vector<std::int64_t>& order = {}) {
    auto strides = wavetile::graph::packed_strides(dims, order);
    if (strides.size() != dims.size()) {
        throw std::invalid_argument("the stride order must give each dim a place of its own");
    }
    return strides;
}

inline std::vector<std::int64_t> extractStrideOrder(const std::vector<std::int64_t>& strides) {
    return wavetile::graph::order_of_strides(strides);
}

inline std::vector<std::int64_t> strideOrderNhwc(std::size_t rank) {
    return wavetile::graph::channels_last_order(rank);
}

inline bool isTensorPacked(const std::vector<std::int64_t>& dims,
                           const std::vector<std::int64_t>& strides) {
    if (dims.size() != strides.size()) throw std::invalid_argument("each dim needs a stride");
    const auto packed = generateStrides(dims, extractStrideOrder(strides));
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] > 1 && strides[axis] != packed[axis]) return false;
    }
    return true;
}

inline std::int64_t calculateGroupCount(const std::vector<std::int64_t>& image,
                                        const std::vector<std::int64_t>& filter) {
    if (image.size() < 2 || filter.size() < 2 || filter[1] < 1 || image[1] % filter[1] != 0) {
        throw std::invalid_argument("the filter's channels must divide the image's");
    }
    return image[1] / filter[1];
}

/// The dims of batch norm's parameters: `[1, C, 1, ...]`.
inline std::vector<std::int64_t> getDerivedShape(const std::vector<std::int64_t>& dims) {
    if (dims.size() < 2) throw std::invalid_argument("the dims need a batch and channels");
    std::vector<std::int64_t> channels(dims.size(), 1);
    channels[1] = dims[1];
    return channels;
}

}  // namespace hipdnn_data_sdk::utilities
// NOLINTEND(readability-identifier-naming)
