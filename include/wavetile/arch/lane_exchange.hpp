// Passing registers between the lanes of a wave.
#pragma once

#include "wavetile/arch/target.hpp"
#include "wavetile/arch/thread.hpp"
#include "wavetile/core/array.hpp"

namespace wavetile::detail::arch {

/// How many neighbouring lanes can exchange registers on every target.
inline constexpr int exchanging_lanes = 32;

/// The words of the lane whose index differs from this one's in the bits of `distance`, which is
/// less than `exchanging_lanes`. All lanes of the wave must call it together.
template <int count>
WAVETILE_DEVICE Array<Word, count> exchange(const Array<Word, count>& words, int distance,
                                            [[maybe_unused]] CallSite caller = {}) {
    Array<Word, count> received{};
#if defined(WAVETILE_BACKEND_EMULATOR)
    struct Operands {
        const Array<Word, count>* sent;
        Array<Word, count>* received;
        int distance;
    } const operands{&words, &received, distance};
    if (emulator::wave_executes("a lane exchange", caller, &operands, /*orders_accesses=*/false)) {
        for (int lane = 0; lane < emulator::machine().wave_size(); ++lane) {
            const auto& own = emulator::operands_of<Operands>(lane);
            *own.received = *emulator::operands_of<Operands>(lane ^ own.distance).sent;
        }
    }
#else
    WAVETILE_UNROLL
    for (int i = 0; i < count; ++i) {
#if defined(WAVETILE_BACKEND_HIP)
        received[i] = static_cast<Word>(__builtin_amdgcn_ds_bpermute(
            (lane_index<facts_of(compiled_target).wave_size>() ^ distance) * 4,
            static_cast<int>(words[i])));
#else
        received[i] = __shfl_xor_sync(0xFFFFFFFF, words[i], distance);
#endif
    }
#endif
    return received;
}

}  // namespace wavetile::detail::arch
