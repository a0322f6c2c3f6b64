// Checks a result against an operation's definition, or computes the result from it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "wavetile/reference/operation.hpp"
#include "wavetile/reference/sample.hpp"
#include "wavetile/reference/survey.hpp"
#include "wavetile/reference/tolerance.hpp"
#include "wavetile/reference/verdict.hpp"

namespace wavetile::reference {

/// What an epilogue should make of an exact sum, before rounding to the output's type.
struct Expected {
    double value;
    /// The most by which the epilogue magnifies an error in the sum.
    double gain = 1;
    /// The epilogue's own absolute error, if it has more than a few roundings' worth.
    double error = 0;
};

/// Called from several threads at once.
using HostEpilogue = std::function<Expected(double sum, const Coordinates& coordinates)>;

struct VerifyOptions {
    HostEpilogue epilogue{};
    Arithmetic arithmetic{};
    /// A problem with more multiplications is sampled. 0 means some ten seconds' worth.
    Long work_limit = 0;
    UnsignedLong sample_seed = 0;
};

namespace detail {

/// The sum that a kernel aims at: 32-bit integer sums wrap around.
inline double kernel_sum(const Element& element, const ElementType& type) {
    if (!type.is_integer()) return element.sum;
    return static_cast<std::int32_t>(static_cast<Long>(element.sum));
}

struct Checker {
    const Operation& operation;
    const Inputs& inputs;
    const ElementType& output_type;
    const void* output;
    const VerifyOptions& options;
    bool has_whole_inputs;

    Expected expected_from(const Element& element) const {
        const double sum = kernel_sum(element, *inputs.type);
        if (!options.epilogue) return {.value = sum};
        Expected expected = options.epilogue(sum, element.coordinates);
        constexpr double roundings = 4;
        const int bits = max(inputs.type->sum_facts.mantissa_bits, number_facts<f32>.mantissa_bits);
        expected.error +=
            roundings * epsilon(bits) * (std::abs(expected.value) + std::abs(expected.gain * sum));
        return expected;
    }

    Comparison compare(Long index) const {
        const Element element = element_at(operation, inputs, index);
        const Expected expected = expected_from(element);
        // Rounding keeps order, so rounding both ends of the range covers saturation, overflow and
        // ties with no further slack.
        const auto allowing = [&](double error_of_sum) {
            const double error = std::isfinite(expected.value) && std::isfinite(element.sum)
                                     ? std::abs(expected.gain) * error_of_sum + expected.error
                                     : 0;
            return Comparison{.coordinates = element.coordinates,
                              .expected = output_type.rounded(expected.value),
                              .lowest = output_type.rounded(expected.value - error),
                              .highest = output_type.rounded(expected.value + error),
                              .actual = output_type.load(output, element.offset)};
        };
        const double error = sum_error(element, *inputs.type, options.arithmetic, has_whole_inputs);
        const Comparison comparison = allowing(error);
        const bool may_flush =
            options.arithmetic.flushes_subnormals && inputs.type->facts.bytes == 2;
        if (comparison.passed() || !may_flush) return comparison;
        return allowing(error + flushing_error(operation.terms_of(element.coordinates), inputs));
    }
};

/// Adds the checks of `part`, which come after those already in `verdict`.
inline void merge(Verdict& verdict, const Verdict& part) {
    if (verdict.checked == 0 ||
        part.largest_difference.difference() > verdict.largest_difference.difference()) {
        verdict.largest_difference = part.largest_difference;
    }
    if (!verdict.first_failure) verdict.first_failure = part.first_failure;
    verdict.checked += part.checked;
    verdict.failures += part.failures;
    verdict.total_difference += part.total_difference;
}

inline Verdict verdict_on(const Comparison& comparison) {
    const bool passed = comparison.passed();
    return {.checked = 1,
            .failures = passed ? 0 : 1,
            .total_difference = comparison.difference(),
            .largest_difference = comparison,
            .first_failure = passed ? std::nullopt : std::optional(comparison)};
}

/// The indices to check, or none if there is time for them all.
inline std::vector<Long> sample_if_large(const Operation& operation, const VerifyOptions& options,
                                         const Survey& output) {
    constexpr Long work_per_thread = 2'000'000'000;
    // A container often sees many more cores than it may use.
    constexpr Long most_threads = 16;
    const Long limit = options.work_limit > 0 ? options.work_limit
                                              : work_per_thread * min(host_threads(), most_threads);
    const Long affordable = limit / element_cost(operation);
    if (operation.output.size() <= affordable) return {};
    // A scattered element costs more than one of a sweep, and a larger sample would add little.
    constexpr Long largest_sample = Long{1} << 19;
    return sample(operation.output, min(affordable / 8, largest_sample), options.sample_seed,
                  output.some_nans);
}

}  // namespace detail

/// Compares `output`, in host memory, with the definition. Each element's tolerance follows from
/// the types, its number of terms and their sizes. Gaps between elements are never read.
WAVETILE_NOINLINE inline Verdict verify(const Operation& operation, const Inputs& inputs,
                                        const ElementType& output_type, const void* output,
                                        const VerifyOptions& options = {}) {
    const auto first = detail::survey(operation.first, *inputs.type, inputs.first);
    const auto second = detail::survey(operation.second, *inputs.type, inputs.second);
    const auto result = detail::survey(operation.output, output_type, output);
    const detail::Checker checker{
        .operation = operation,
        .inputs = inputs,
        .output_type = output_type,
        .output = output,
        .options = options,
        .has_whole_inputs = first.is_all_whole_numbers && second.is_all_whole_numbers};

    Verdict verdict{.rank = operation.output.rank,
                    .size = operation.output.size(),
                    .nan_count = result.nan_count,
                    .has_zero_input = first.is_all_zeros || second.is_all_zeros};
    const std::vector<Long> sample = detail::sample_if_large(operation, options, result);
    const detail::Chunks chunks(sample.empty() ? verdict.size : static_cast<Long>(sample.size()),
                                detail::element_cost(operation));
    std::vector<Verdict> parts(chunks.count());
    chunks.for_each([&](const detail::Chunk& chunk) {
        Verdict part;
        for (Long i = chunk.begin; i < chunk.end; ++i) {
            detail::merge(part,
                          detail::verdict_on(checker.compare(sample.empty() ? i : sample[i])));
        }
        parts[chunk.number] = part;
    });
    for (const Verdict& part : parts) detail::merge(verdict, part);
    return verdict;
}

template <Number Output>
Verdict verify(const Operation& operation, const Inputs& inputs, const Output* output,
               const VerifyOptions& options = {}) {
    return verify(operation, inputs, element_type<Output>, output, options);
}

/// Writes the whole reference result, rounded to the output's type. Gaps are left as they are.
inline void compute(const Operation& operation, const Inputs& inputs,
                    const ElementType& output_type, void* output) {
    const detail::Chunks chunks(operation.output.size(), detail::element_cost(operation));
    chunks.for_each([&](const detail::Chunk& chunk) {
        for (Long index = chunk.begin; index < chunk.end; ++index) {
            const detail::Element element = detail::element_at(operation, inputs, index);
            output_type.store(output, element.offset, detail::kernel_sum(element, *inputs.type));
        }
    });
}

template <Number Output>
void compute(const Operation& operation, const Inputs& inputs, Output* output) {
    compute(operation, inputs, element_type<Output>, output);
}

}  // namespace wavetile::reference
