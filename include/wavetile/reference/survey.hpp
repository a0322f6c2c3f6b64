// What kinds of value a tensor holds. Its gaps are not read.
#pragma once

#include <cmath>
#include <vector>

#include "wavetile/reference/element_type.hpp"
#include "wavetile/reference/parallel.hpp"
#include "wavetile/reference/shape.hpp"

namespace wavetile::reference::detail {

struct Survey {
    bool is_all_zeros = true;
    bool is_all_whole_numbers = true;
    Long nan_count = 0;
    /// Indices of NaNs: at least one from each part of the tensor that has any.
    std::vector<Long> some_nans;

    void merge(const Survey& part) {
        is_all_zeros = is_all_zeros && part.is_all_zeros;
        is_all_whole_numbers = is_all_whole_numbers && part.is_all_whole_numbers;
        nan_count += part.nan_count;
        for (const Long index : part.some_nans) some_nans.push_back(index);
    }
};

inline int densest_dimension(const Shape& shape) {
    int densest = 0;
    for (int i = 1; i < shape.rank; ++i) {
        if (shape.lengths[i] == 1) continue;
        if (shape.lengths[densest] == 1 || shape.strides[i] < shape.strides[densest]) densest = i;
    }
    return densest;
}

WAVETILE_NOINLINE inline Survey survey(const Shape& shape, const ElementType& type,
                                       const void* data) {
    if (shape.size() == 0) return {};
    const int along = densest_dimension(shape);
    Shape line_starts = shape;
    line_starts.lengths[along] = 1;

    constexpr Long cost = 3;
    const Chunks chunks(line_starts.size(), cost * shape.lengths[along]);
    std::vector<Survey> parts(chunks.count());
    chunks.for_each([&](const Chunk& chunk) {
        Survey part;
        for (Long line = chunk.begin; line < chunk.end; ++line) {
            Coordinates at = line_starts.coordinates_of(line);
            const Long start = shape.offset_of(at);
            for (; at[along] < shape.lengths[along]; ++at[along]) {
                const double value = type.load(data, start + at[along] * shape.strides[along]);
                part.is_all_zeros = part.is_all_zeros && value == 0;
                part.is_all_whole_numbers = part.is_all_whole_numbers && value == std::floor(value);
                if (std::isnan(value) && part.nan_count++ == 0) {
                    part.some_nans.push_back(shape.index_of(at));
                }
            }
        }
        parts[chunk.number] = part;
    });
    Survey whole;
    for (const Survey& part : parts) whole.merge(part);
    return whole;
}

}  // namespace wavetile::reference::detail
