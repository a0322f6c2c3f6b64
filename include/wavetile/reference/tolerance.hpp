// How far a correct kernel's sum can be from the exact one.
#pragma once

#include <cmath>
#include <limits>

#include "wavetile/core/target.hpp"
#include "wavetile/reference/operation.hpp"

namespace wavetile::reference {

/// Ways in which a chip loses more than its types imply.
struct Arithmetic {
    /// Subnormal f16 and bf16 inputs may count as zero.
    bool flushes_subnormals = false;
    /// Sums of 8-bit floats keep only 14 bits within each run of 128 products.
    bool has_narrow_fp8_sums = false;
};

constexpr Arithmetic arithmetic_of(Target target) {
    return {.flushes_subnormals = target == Target::gfx90a,
            .has_narrow_fp8_sums = target == Target::sm_90a};
}

namespace detail {

/// The gap between 1 and the next number.
inline double epsilon(int mantissa_bits) {
    return 1 / static_cast<double>(Long{1} << mantissa_bits);
}

/// The error of adding up runs of `length` terms, in any order, with `mantissa_bits`.
///
/// Matrix cores truncate, so each addition may lose a whole unit in the last place of the partial
/// sum, always towards zero. A partial sum is a share of the final one plus a random walk, whose
/// size is about `magnitude / sqrt(length)`. The worst case, `length * magnitude` units, would pass
/// almost anything for a long reduction.
inline double accumulation_error(const Element& element, Long length, int mantissa_bits,
                                 bool has_whole_inputs) {
    if (has_whole_inputs && element.magnitude * epsilon(mantissa_bits) < 1) return 0;
    constexpr double deviations = 4;
    const auto additions = static_cast<double>(length);
    return epsilon(mantissa_bits) * (additions * std::abs(element.sum) +
                                     deviations * std::sqrt(additions) * element.magnitude);
}

/// Bounds the error of an element's sum before it is rounded to the output's type.
inline double sum_error(const Element& element, const ElementType& type,
                        const Arithmetic& arithmetic, bool has_whole_inputs) {
    if (type.is_integer()) return 0;
    const Long length = element.term_count;
    double error =
        accumulation_error(element, length, type.sum_facts.mantissa_bits, has_whole_inputs);
    if (!has_whole_inputs) {
        // Products may underflow.
        const double smallest = type.sum_facts.bytes == sizeof(double)
                                    ? std::numeric_limits<double>::min()
                                    : std::numeric_limits<float>::min();
        error += static_cast<double>(length) * smallest;
    }
    if (type.stored_mantissa_bits > type.facts.mantissa_bits) {
        // Truncating both factors shrinks every product. At worst only those of one sign shrink.
        error += epsilon(type.facts.mantissa_bits) * (element.magnitude + std::abs(element.sum));
    }
    if (arithmetic.has_narrow_fp8_sums && type.facts.bytes == 1) {
        constexpr Long run_length = 128;
        constexpr int mantissa_bits = 13;
        error +=
            accumulation_error(element, min(length, run_length), mantissa_bits, has_whole_inputs);
    }
    return error;
}

/// What an element loses at most if subnormal inputs count as zero.
inline double flushing_error(const Terms& terms, const Inputs& inputs) {
    const ElementType& type = *inputs.type;
    double error = 0;
    for_each_run(terms, inputs, [&](const void* first, const void* second, const Run& run) {
        for (Long i = 0; i < run.count; ++i) {
            const double a = std::abs(type.load(first, i * run.first_step));
            const double b = std::abs(type.load(second, i * run.second_step));
            if (min(a, b) < type.smallest_normal) error += a * b;
        }
    });
    return error;
}

}  // namespace detail

}  // namespace wavetile::reference
