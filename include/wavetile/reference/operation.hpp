// An operation as the products that make up each output element, and the sum of those products.
#pragma once

#include <functional>
#include <utility>

#include "wavetile/reference/element_type.hpp"
#include "wavetile/reference/shape.hpp"

namespace wavetile::reference {

namespace detail {

/// The products of one output element, as nested runs from one pair of factors.
struct Terms {
    Long first_offset = 0;
    Long second_offset = 0;
    Array<Run, 4> runs{};

    Long count() const { return runs[0].count * runs[1].count * runs[2].count * runs[3].count; }
};

}  // namespace detail

/// Made by `convolution` and `gemm`.
struct Operation {
    Shape first;
    Shape second;
    Shape output;
    /// No output element has more terms.
    Long reduction_length = 0;
    std::function<detail::Terms(const Coordinates&)> terms_of;
};

/// The two tensors that are multiplied, in host memory.
struct Inputs {
    const ElementType* type;
    const void* first;
    const void* second;
};

template <Number T>
Inputs inputs(const StorageOf<T>* first, const StorageOf<T>* second) {
    return {.type = &element_type<T>, .first = first, .second = second};
}

namespace detail {

/// One output element, summed in double. That is exact for 8-bit integers.
struct Element {
    Coordinates coordinates;
    /// In the output's memory, in elements.
    Long offset;
    Long term_count;
    double sum;
    /// The sum of the products' absolute values.
    double magnitude;
};

/// The work of summing one output element, in multiplications.
inline Long element_cost(const Operation& operation) {
    constexpr Long finding_the_terms = 100;
    return operation.reduction_length + finding_the_terms;
}

/// Short runs are dominated by their overhead. Among long ones, the densest suits the cache.
inline bool is_better_innermost(const Run& candidate, const Run& other) {
    constexpr Long long_enough = 8;
    if (min(candidate.count, other.count) < long_enough) return candidate.count > other.count;
    return abs(candidate.first_step) + abs(candidate.second_step) <
           abs(other.first_step) + abs(other.second_step);
}

/// Calls `visit(first, second, run)` with the start of each innermost run.
template <class Visit>
void for_each_run(Terms terms, const Inputs& inputs, Visit visit) {
    if (terms.count() == 0) return;
    auto& [outer, middle, inner, innermost] = terms.runs.elements;
    for (Run* run : {&outer, &middle, &inner}) {
        if (is_better_innermost(*run, innermost)) std::swap(*run, innermost);
    }
    const Long bytes = inputs.type->facts.bytes;
    for (Long i = 0; i < outer.count; ++i) {
        for (Long j = 0; j < middle.count; ++j) {
            for (Long k = 0; k < inner.count; ++k) {
                const Long first = terms.first_offset + i * outer.first_step +
                                   j * middle.first_step + k * inner.first_step;
                const Long second = terms.second_offset + i * outer.second_step +
                                    j * middle.second_step + k * inner.second_step;
                visit(static_cast<const Byte*>(inputs.first) + first * bytes,
                      static_cast<const Byte*>(inputs.second) + second * bytes, innermost);
            }
        }
    }
}

/// `index` is below `operation.output.size()`.
WAVETILE_NOINLINE inline Element element_at(const Operation& operation, const Inputs& inputs,
                                            Long index) {
    const Coordinates coordinates = operation.output.coordinates_of(index);
    const Terms terms = operation.terms_of(coordinates);
    Sums sums;
    for_each_run(terms, inputs, [&](const void* first, const void* second, const Run& run) {
        inputs.type->accumulate(first, second, run, sums);
    });
    return {.coordinates = coordinates,
            .offset = operation.output.offset_of(coordinates),
            .term_count = terms.count(),
            .sum = sums.sum,
            .magnitude = sums.magnitude};
}

}  // namespace detail

}  // namespace wavetile::reference
