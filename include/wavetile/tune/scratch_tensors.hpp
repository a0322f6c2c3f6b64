// The tuner's own tensors, so that it never touches a caller's.
#pragma once

#include <cstring>
#include <random>
#include <utility>
#include <vector>

#include "wavetile/op/contraction.hpp"
#include "wavetile/runtime/buffer.hpp"
#include "wavetile/tune/element_kind.hpp"

namespace wavetile::detail {

class ScratchTensors {
public:
    enum class Values {
        /// For timing, since a GPU runs faster on simple numbers.
        reals,
        /// For checking: their sums are exact, and so the same in whatever order they are added.
        small_integers,
    };

    /// Makes copies until they fill `rotating_bytes`, or memory runs out.
    static Result<ScratchTensors> make(const StridedTensors& shapes, const ElementKind& input,
                                       const ElementKind& output, std::size_t rotating_bytes) {
        ScratchTensors tensors(input, output);
        constexpr std::size_t most_copies = 32;
        std::size_t filled = 0;
        do {
            Copy copy;
            for (const Role role : {first_operand, second_operand, result}) {
                auto buffer = DeviceBuffer::allocate(span_of(shapes[role]) *
                                                     (role == result ? output : input).facts.bytes);
                if (!buffer && tensors.copies_.empty()) return buffer.status();
                if (!buffer) return tensors;
                filled += buffer->bytes();
                copy[role] = *std::move(buffer);
            }
            tensors.copies_.push_back(std::move(copy));
        } while (filled < rotating_bytes && tensors.copies_.size() < most_copies);
        return tensors;
    }

    int copies() const { return static_cast<int>(copies_.size()); }

    /// With any gaps between them.
    std::size_t output_elements() const {
        return copies_.front()[result].bytes() / output_->facts.bytes;
    }

    /// Of the copy whose turn it is.
    Array<const void*, 3> pointers(int turn) const {
        const Copy& copy = copies_[turn % copies()];
        return {copy[first_operand].data(), copy[second_operand].data(), copy[result].data()};
    }

    /// Only the first copy is ever checked, so only it gets integers.
    Status fill(Values values) {
        for (const Role role : {first_operand, second_operand}) {
            const std::vector<Byte> pattern = pattern_for(role, values);
            for (int i = 0; i < (values == Values::reals ? copies() : 1); ++i) {
                DeviceBuffer& buffer = copies_[i][role];
                for (std::size_t at = 0; at < buffer.bytes(); at += pattern.size()) {
                    WAVETILE_TRY(buffer.upload(pattern.data(),
                                               min(pattern.size(), buffer.bytes() - at), at));
                }
            }
        }
        return {};
    }

    Status poison_output() { return output().fill(0xFF); }

    /// Sets the output aside, for `compare_with_kept`.
    Status keep_output() {
        auto fresh = DeviceBuffer::allocate(output().bytes());
        if (!fresh) return fresh.status();
        kept_ = std::exchange(output(), *std::move(fresh));
        return {};
    }

    /// Zeros of either sign agree.
    Status compare_with_kept() {
        // A piece at a time, since fresh host memory costs more than the copies do.
        const std::size_t piece = min(kept_.bytes(), std::size_t{4} << 20);
        const int bytes = output_->facts.bytes;
        std::vector<Byte> actual(piece), expected(piece);
        for (std::size_t at = 0; at < kept_.bytes(); at += piece) {
            const std::size_t length = min(piece, kept_.bytes() - at);
            WAVETILE_TRY(output().download(actual.data(), length, at));
            WAVETILE_TRY(kept_.download(expected.data(), length, at));
            if (std::memcmp(actual.data(), expected.data(), length) == 0) continue;
            for (Long i = 0; i < static_cast<Long>(length) / bytes; ++i) {
                if (std::memcmp(&actual[i * bytes], &expected[i * bytes], bytes) != 0 &&
                    output_->load(actual.data(), i) != output_->load(expected.data(), i)) {
                    return {StatusCode::runtime_error,
                            "its output differs from the general kernel's at offset {}",
                            static_cast<Long>(at) / bytes + i};
                }
            }
        }
        return {};
    }

private:
    using Copy = Array<DeviceBuffer, 3>;

    ScratchTensors(const ElementKind& input, const ElementKind& output)
        : input_(&input), output_(&output) {}

    DeviceBuffer& output() { return copies_.front()[result]; }

    static std::size_t span_of(const StridedTensor& tensor) {
        Long last = 0;
        for (int i = 0; i < StridedTensor::rank; ++i) {
            last += (tensor.lengths[i] - 1) * tensor.strides[i];
        }
        return tensor.is_empty() ? 0 : last + 1;
    }

    /// It repeats through the tensor. Its length is prime, so that no wrong stride can match it.
    std::vector<Byte> pattern_for(Role role, Values values) const {
        const int bytes = input_->facts.bytes;
        const Long elements = static_cast<Long>(copies_.front()[role].bytes()) / bytes;
        const Long length = min<Long>(65'521, elements);
        const float reach = input_->facts.mantissa_bits == 0 ? 100 : 1;
        std::uniform_real_distribution<float> real(-reach, reach);
        std::minstd_rand random(role + 1);
        std::vector<Byte> pattern(length * bytes);
        for (Long i = 0; i < length; ++i) {
            constexpr Array<float, 4> integers{-2, -1, 1, 2};
            input_->store(pattern.data(), i,
                          values == Values::reals ? real(random)
                                                  : integers[static_cast<int>(random() >> 8) % 4]);
        }
        // Uploads are quicker in large pieces.
        while (std::ssize(pattern) < min<Long>(elements * bytes, 2 << 20)) {
            const Long size = std::ssize(pattern);
            pattern.resize(2 * size);
            std::memcpy(&pattern[size], pattern.data(), size);
        }
        return pattern;
    }

    const ElementKind* input_;
    const ElementKind* output_;
    std::vector<Copy> copies_;
    DeviceBuffer kept_;
};

}  // namespace wavetile::detail
