// A few adjacent elements, packed into registers as they lie in memory.
#pragma once

#include "wavetile/core/array.hpp"

namespace wavetile {

/// What a lane loads or stores at once. It holds whole words: given an array of 16-bit or 8-bit
/// elements, the compiler would spend a register on each.
template <class T, int count>
struct Vector {
    using Element = T;
    static constexpr int size = count;
    static constexpr int bytes = count * static_cast<int>(sizeof(T));
    static constexpr int word_count = (bytes + 3) / 4;

    Array<Word, word_count> words;

    WAVETILE_HOST_DEVICE constexpr T get(int i) const {
        if constexpr (sizeof(T) == 8) {
            return bit_cast<T>(UnsignedLong{words[2 * i + 1]} << 32 | words[2 * i]);
        } else {
            return bit_cast<T>(static_cast<Bits>(words[i / per_word] >> shift_of(i)));
        }
    }

    WAVETILE_HOST_DEVICE constexpr void set(int i, T value) {
        const auto bits = bit_cast<Bits>(value);
        if constexpr (sizeof(T) == 8) {
            words[2 * i] = static_cast<Word>(bits);
            words[2 * i + 1] = static_cast<Word>(bits >> 32);
        } else {
            constexpr Word mask = static_cast<Bits>(~Word{0});
            Word& word = words[i / per_word];
            word = (word & ~(mask << shift_of(i))) | Word{bits} << shift_of(i);
        }
    }

    /// The `index`th run of `length` elements. Runs fill whole words.
    template <int length>
    WAVETILE_HOST_DEVICE constexpr Vector<T, length> part(int index) const {
        static_assert(length * sizeof(T) % 4 == 0);
        Vector<T, length> result{};
        WAVETILE_UNROLL
        for (int i = 0; i < result.word_count; ++i) {
            result.words[i] = words[index * result.word_count + i];
        }
        return result;
    }

    template <int length>
    WAVETILE_HOST_DEVICE constexpr void set_part(int index, const Vector<T, length>& part) {
        WAVETILE_UNROLL
        for (int i = 0; i < part.word_count; ++i) {
            words[index * part.word_count + i] = part.words[i];
        }
    }

private:
    using Bits = detail::UnsignedOfSize<sizeof(T)>;
    static constexpr int per_word = sizeof(T) < 4 ? 4 / static_cast<int>(sizeof(T)) : 1;
    WAVETILE_HOST_DEVICE static constexpr int shift_of(int i) {
        return i % per_word * (32 / per_word);
    }
};

/// The widest access that a lane can make, on every target.
inline constexpr int widest_access_bytes = 16;

}  // namespace wavetile
