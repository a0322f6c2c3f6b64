// The definitions of elementwise work, copies and dropout. Each problem must be valid.
#pragma once

#include <span>
#include <utility>

#include "wavetile/problem/elementwise_problems.hpp"
#include "wavetile/reference/definition.hpp"

namespace wavetile::reference {

namespace detail {

/// With axes of length 1 in front, up to the rank of the tensor that it is broadcast to.
inline TensorShape widened(const TensorShape& shape, int rank) {
    TensorShape wide{.rank = rank, .lengths = Position::filled(1)};
    for (int axis = 0; axis < shape.rank; ++axis) {
        wide.lengths[axis + rank - shape.rank] = shape.lengths[axis];
        wide.strides[axis + rank - shape.rank] = shape.strides[axis];
    }
    return wide;
}

/// The generator is part of dropout's definition, so it is written out here again.
class DropoutBits {
public:
    DropoutBits(UnsignedLong seed, UnsignedLong step) {
        UnsignedLong chain = stirred(seed) ^ step;
        for (UnsignedLong& key : keys_) {
            chain = stirred(chain);
            key = chain >> 32;
        }
    }

    /// From 0 up to 2^31.
    UnsignedLong operator()(UnsignedLong index) const {
        constexpr UnsignedLong low_half = 0xFFFFFFFF;
        const auto round = [&](UnsignedLong bits, int number, int shift, UnsignedLong factor) {
            bits &= low_half;
            return (bits ^ bits >> shift ^ keys_[number]) * factor;
        };
        const UnsignedLong first = round(index, 0, 17, 0xED5AD4BB) + (index >> 32);
        return (round(round(first, 1, 11, 0xAC4C1B51), 2, 15, 0x31848BAB) & low_half) / 2;
    }

private:
    static UnsignedLong stirred(UnsignedLong bits) {
        ++bits;
        for (const UnsignedLong factor : {0xFF51AFD7ED558CCDULL, 0xC4CEB9FE1A85EC53ULL, 1ULL}) {
            bits = (bits ^ bits >> 33) * factor;
        }
        return bits;
    }

    Array<UnsignedLong, 3> keys_{};
};

}  // namespace detail

/// One of the problem's outputs. `function` gets an element of each input.
inline Definition elementwise(const ElementwiseProblem& problem, std::size_t output,
                              const std::vector<Elements>& inputs,
                              std::function<Estimate(std::span<const double>)> function) {
    const TensorShape& shape = problem.outputs.at(output);
    std::vector<detail::Reader> readers;
    readers.reserve(inputs.size());
    for (const Elements& input : inputs) {
        readers.push_back({input, detail::widened(problem.inputs.at(readers.size()), shape.rank)});
    }
    return {shape, [readers, function = std::move(function)](const Position& at) {
                std::vector<double> values;
                values.reserve(readers.size());
                for (const detail::Reader& reader : readers) values.push_back(reader(at));
                return function(values);
            }};
}

inline Definition copy(const CopyProblem& problem, const Elements& x) {
    const detail::Reader input{x, detail::widened(problem.input, problem.output.rank)};
    return {problem.output, [input](const Position& at) { return Estimate{input(at)}; }};
}

/// It is also its own gradient.
inline Definition dropout(const DropoutProblem& problem, const Elements& x) {
    const detail::DropoutBits bits(problem.seed, problem.step);
    return {problem.shape,
            [problem, bits, input = detail::Reader{x, problem.shape}](const Position& at) {
                UnsignedLong index = 0;
                for (int axis = 0; axis < problem.shape.rank; ++axis) {
                    index = index * problem.shape.lengths[axis] + at[axis];
                }
                if (static_cast<double>(bits(index) + 1) <= problem.probability * 0x1p31) {
                    return Estimate{0};
                }
                const double value = input(at) / (1 - problem.probability);
                return Estimate{value, 2 * detail::unit * std::abs(value)};
            }};
}

}  // namespace wavetile::reference
