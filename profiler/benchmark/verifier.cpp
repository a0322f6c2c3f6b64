// Picks the outputs to check, and compares them.
#include "benchmark/verifier.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "benchmark/threads.hpp"
#include "host/failure.hpp"
#include "host/tensors.hpp"

namespace wavetile::profiler {

namespace {

reference::HostEpilogue bias_residual_relu(const reference::ElementType& type,
                                           const reference::Shape& output,
                                           const ProblemTensors& tensors) {
    return [&type, output, tensors](double sum, const reference::Coordinates& at) {
        const double bias = type.load(tensors.bias.host, at[1]);
        const double residual = type.load(tensors.residual.host, output.offset_of(at));
        // The terms may cancel, so each one's rounding counts by its own size.
        return reference::Expected{.value = max(sum + bias + residual, 0.0),
                                   .error = 0x1p-22 * (std::abs(bias) + std::abs(residual))};
    };
}

std::vector<Long> affordable_sample(const reference::Operation& operation) {
    // Some 20 ms if every term misses the cache. The edges cost as much again.
    constexpr Long terms_per_core = 3'000'000;
    const Long count = std::clamp<Long>(
        terms_per_core * host_cores() / reference::detail::element_cost(operation), 16, 8192);
    if (operation.output.size() > count) {
        return reference::detail::sample(operation.output, count, /*seed=*/0, /*required=*/{});
    }
    std::vector<Long> all(operation.output.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

/// The first offset in each stretch of the output at which all of `mask` is set.
template <class Bits>
std::vector<Long> offsets_with_bits(const void* output, Long size, Bits mask) {
    const Bits* const elements = static_cast<const Bits*>(output);
    const auto matches = [mask](Bits bits) { return (bits & mask) == mask; };
    const reference::detail::Chunks chunks(size, /*cost=*/1);
    std::vector<Long> offsets(chunks.count(), -1);
    chunks.for_each([&](const reference::detail::Chunk& chunk) {
        const std::span stretch(elements + chunk.begin, elements + chunk.end);
        // A loop that cannot leave early is one that the compiler can vectorise.
        Bits any = 0;
        for (const Bits bits : stretch) any |= static_cast<Bits>(matches(bits));
        if (any == 0) return;
        offsets[chunk.number] = &*std::ranges::find_if(stretch, matches) - elements;
    });
    std::erase(offsets, -1);
    return offsets;
}

/// Elements that are not finite, or in 8-bit floats, equal to the poison.
std::vector<Long> suspect_offsets(const void* output, Long size,
                                  const reference::ElementType& type) {
    const auto scan = [&]<class Bits>(Bits all_ones) {
        const int mantissa_bits = type.stored_mantissa_bits;
        // Every bit but the sign and the mantissa.
        const auto exponent = static_cast<Bits>(all_ones >> 1 >> mantissa_bits << mantissa_bits);
        const bool has_infinity = sizeof(Bits) > 1;
        return offsets_with_bits(output, size, has_infinity ? exponent : all_ones);
    };
    switch (type.facts.bytes) {
        case 1: return scan(std::uint8_t{UINT8_MAX});
        case 2: return scan(std::uint16_t{UINT16_MAX});
        case 4: return scan(std::uint32_t{UINT32_MAX});
        default: return scan(std::uint64_t{UINT64_MAX});
    }
}

Long index_at_offset(const reference::Shape& packed, Long offset) {
    reference::Coordinates at{};
    for (int i = 0; i < packed.rank; ++i) at[i] = offset / packed.strides[i] % packed.lengths[i];
    return packed.index_of(at);
}

}  // namespace

Verifier::Verifier(const Problem& problem, const ProblemTensors& tensors, Target target)
    : operation_(problem.definition()),
      tensors_(tensors),
      inputs_{.type = &element_type_named(problem.types().input),
              .first = tensors.first.host,
              .second = tensors.second.host},
      output_type_(&element_type_named(problem.types().output)),
      options_{.arithmetic = reference::arithmetic_of(target)} {
    if (problem.is_fused) {
        options_.epilogue = bias_residual_relu(*output_type_, operation_.output, tensors);
    }
}

std::vector<reference::Comparison> Verifier::comparisons_at(
    const std::vector<Long>& indices) const {
    const reference::detail::Checker checker{.operation = operation_,
                                             .inputs = inputs_,
                                             .output_type = *output_type_,
                                             .output = tensors_.host_output,
                                             .options = options_,
                                             .has_whole_inputs = inputs_.type->is_integer()};
    std::vector<reference::Comparison> comparisons(indices.size());
    run_jobs(indices.size(), host_cores(),
             [&](std::size_t i, int /*thread*/) { comparisons[i] = checker.compare(indices[i]); });
    return comparisons;
}

reference::Verdict Verifier::verdict_on(const Call& call, Stream stream) {
    namespace backend = wavetile::detail::backend;
    const auto run_over = [&](int fill, void* result) {
        check(backend::fill(tensors_.output, fill, tensors_.output_bytes));
        call();
        check(synchronize(stream));
        check(backend::download(result, tensors_.output, tensors_.output_bytes));
    };
    run_over(0xFF, tensors_.host_output);

    const reference::Shape& shape = operation_.output;
    std::vector<Long> suspects;
    if (output_type_->is_integer()) {
        // Any integer may be a right result, so an unwritten one shows only by following the fill.
        std::vector<Byte> over_zeros(tensors_.output_bytes);
        run_over(0, over_zeros.data());
        const auto* const over_ones = static_cast<const Byte*>(tensors_.host_output);
        const int bytes = output_type_->facts.bytes;
        constexpr std::size_t most_suspects = 1024;
        for (Long i = 0; i < shape.size() && suspects.size() < most_suspects; ++i) {
            if (over_zeros[i * bytes] != over_ones[i * bytes]) suspects.push_back(i);
        }
    } else {
        suspects = suspect_offsets(tensors_.host_output, shape.size(), *output_type_);
    }
    for (Long& suspect : suspects) suspect = index_at_offset(shape, suspect);
    if (sample_.empty()) sample_ = comparisons_at(affordable_sample(operation_));
    std::vector<reference::Comparison> comparisons = sample_;
    if (std::ssize(sample_) < shape.size()) {
        std::ranges::copy(comparisons_at(suspects), std::back_inserter(comparisons));
    }

    reference::Verdict verdict{.rank = shape.rank, .size = shape.size()};
    for (reference::Comparison& comparison : comparisons) {
        comparison.actual =
            output_type_->load(tensors_.host_output, shape.offset_of(comparison.coordinates));
        reference::detail::merge(verdict, reference::detail::verdict_on(comparison));
    }
    return verdict;
}

}  // namespace wavetile::profiler
