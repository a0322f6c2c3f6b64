// A layer's output as a formula for each element, and the check of a result against it.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "wavetile/problem/tensor_shape.hpp"
#include "wavetile/reference/verify.hpp"

namespace wavetile::reference {

/// An element's place on each axis, with zeros past the tensor's rank.
using Position = TensorShape::Dimensions;

/// A tensor's elements in host memory. The default stands for a tensor that is left out.
struct Elements {
    const ElementType* type = nullptr;
    const void* data = nullptr;
};

template <Number T>
Elements elements(const T* data) {
    return {.type = &element_type<T>, .data = data};
}

struct Estimate {
    double value;
    /// How far a correct kernel, working in `float`, can be from it before it rounds to the output.
    double error = 0;
};

/// It refers to the inputs that it was made from, which must outlive it.
struct Definition {
    TensorShape shape;
    /// Called from several threads at once.
    std::function<Estimate(const Position&)> at;
};

namespace detail {

/// A unit in the last place of a `float`, relative to its value.
inline constexpr double unit = 0x1p-23;
/// The chips' own exponentials and reciprocals give 0 for anything less.
inline constexpr double least_float = 0x1p-126;

/// The error of adding `count` terms, relative to the sum of their absolute values. Kernels add in
/// trees whose leaves are short runs, and they round to nearest, so errors grow as a random walk.
inline double summing_error(Long count) {
    return unit * (8 + std::sqrt(static_cast<double>(count)) / 8);
}

/// An axis of length 1 is broadcast.
inline Long offset_in(const TensorShape& shape, const Position& position) {
    Long offset = 0;
    // Without the second bound, g++ warns of reading what follows the position.
    for (int axis = 0; axis < min(shape.rank, max_tensor_rank); ++axis) {
        if (shape.lengths[axis] != 1) offset += position[axis] * shape.strides[axis];
    }
    return offset;
}

/// Reads an input at a position. A tensor that is left out reads as `stand_in`.
struct Reader {
    Elements elements;
    TensorShape shape;
    double stand_in = 0;

    double operator()(const Position& position) const {
        if (elements.data == nullptr) return stand_in;
        return elements.type->load(elements.data, offset_in(shape, position));
    }
};

/// The positions whose row-major indices run from `begin` to `end`.
template <class Visit>
void for_each_position(const TensorShape& shape, Long begin, Long end, const Visit& visit) {
    if (begin >= end) return;
    Position position{};
    Long rest = begin;
    for (int axis = shape.rank - 1; axis >= 0; --axis) {
        position[axis] = rest % shape.lengths[axis];
        rest /= shape.lengths[axis];
    }
    for (Long index = begin; index < end; ++index) {
        visit(position);
        for (int axis = shape.rank - 1; axis >= 0; --axis) {
            if (++position[axis] < shape.lengths[axis]) break;
            position[axis] = 0;
        }
    }
}

/// The work of one element, in the multiplications that `Chunks` counts.
inline constexpr Long formula_cost = 100;

/// A verdict has room for one axis fewer, so with every axis in use the first two count as one.
inline Coordinates coordinates_of(const TensorShape& shape, const Position& position) {
    const int joined = shape.rank > max_rank ? 1 : 0;
    Coordinates coordinates{};
    for (int axis = 0; axis < max_rank; ++axis) coordinates[axis] = position[axis + joined];
    if (joined > 0) coordinates[0] += position[0] * shape.lengths[1];
    return coordinates;
}

}  // namespace detail

/// Checks every element, or with a larger `spacing` those that far apart, the last one and any NaN.
/// Gaps between elements are never read.
WAVETILE_NOINLINE inline Verdict verify(const Definition& definition, const Elements& output,
                                        Long spacing = 1) {
    const TensorShape& shape = definition.shape;
    const ElementType& type = *output.type;
    const Long size = shape.size();
    const detail::Chunks chunks(size, detail::formula_cost);
    std::vector<Verdict> parts(chunks.count());
    chunks.for_each([&](const detail::Chunk& chunk) {
        Verdict part;
        Long next_index = chunk.begin;
        detail::for_each_position(shape, chunk.begin, chunk.end, [&](const Position& position) {
            const Long index = next_index++;
            const double actual = type.load(output.data, detail::offset_in(shape, position));
            if (index % max<Long>(spacing, 1) != 0 && next_index < size && !std::isnan(actual)) {
                return;
            }
            const Estimate estimate = definition.at(position);
            const double error = std::isfinite(estimate.value) ? estimate.error : 0;
            const Comparison comparison{.coordinates = detail::coordinates_of(shape, position),
                                        .expected = type.rounded(estimate.value),
                                        .lowest = type.rounded(estimate.value - error),
                                        .highest = type.rounded(estimate.value + error),
                                        .actual = actual};
            detail::merge(part, detail::verdict_on(comparison));
            if (std::isnan(comparison.actual)) ++part.nan_count;
        });
        parts[chunk.number] = part;
    });
    Verdict verdict{
        .rank = min(shape.rank, max_rank), .size = size, .sampling = "evenly spaced ones"};
    for (const Verdict& part : parts) {
        detail::merge(verdict, part);
        verdict.nan_count += part.nan_count;
    }
    return verdict;
}

/// Writes the whole result, rounded to `Output`. Gaps are left as they are.
template <Number Output>
void compute(const Definition& definition, Output* output) {
    const TensorShape& shape = definition.shape;
    detail::Chunks(shape.size(), detail::formula_cost).for_each([&](const detail::Chunk& chunk) {
        detail::for_each_position(shape, chunk.begin, chunk.end, [&](const Position& position) {
            element_type<Output>.store(output, detail::offset_in(shape, position),
                                       definition.at(position).value);
        });
    });
}

}  // namespace wavetile::reference
