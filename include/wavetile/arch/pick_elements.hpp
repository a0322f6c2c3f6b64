// Transposing within a lane's registers.
#pragma once

#include "wavetile/core/vector.hpp"

namespace wavetile::detail::arch {

/// Each byte of `selectors` names one of the result's: 0 to 3 for `low`'s, and 4 to 7 for `high`'s.
WAVETILE_DEVICE Word permute_bytes(Word low, Word high, Word selectors) {
#if defined(WAVETILE_BACKEND_HIP)
    return __builtin_amdgcn_perm(high, low, selectors);
#elif defined(WAVETILE_BACKEND_CUDA)
    const Word pairs = selectors | selectors >> 4;
    return __byte_perm(low, high, (pairs & 0xFF) | (pairs >> 8 & 0xFF00));
#else
    const auto bytes = bit_cast<Array<Byte, 8>>(Array{low, high});
    const auto named = bit_cast<Array<Byte, 4>>(selectors);
    return bit_cast<Word>(
        Array{bytes[named[0]], bytes[named[1]], bytes[named[2]], bytes[named[3]]});
#endif
}

/// Element `index` of each of `count` vectors.
template <int count, class T, int length>
WAVETILE_DEVICE Vector<T, count> pick_elements(const Vector<T, length>* vectors, int index) {
    Vector<T, count> picked{};
    if constexpr (sizeof(T) < 4 && count * sizeof(T) % 4 == 0) {
        // From masks and shifts, clang would make twice the instructions.
        constexpr int per_word = 4 / sizeof(T);
        const Word of_half = 0x05040100 + 0x02020202 * (index % per_word / (per_word / 2));
        const auto halves_from = [&](int first) {
            return permute_bytes(vectors[first].words[index / per_word],
                                 vectors[first + 1].words[index / per_word], of_half);
        };
        WAVETILE_UNROLL
        for (int i = 0; i < picked.word_count; ++i) {
            if constexpr (sizeof(T) == 2) {
                picked.words[i] = halves_from(2 * i);
            } else {
                // These halves serve the neighbouring index too.
                picked.words[i] = permute_bytes(halves_from(4 * i), halves_from(4 * i + 2),
                                                0x06040200 + 0x01010101 * (index % 2));
            }
        }
    } else {
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) picked.set(i, vectors[i].get(index));
    }
    return picked;
}

}  // namespace wavetile::detail::arch
