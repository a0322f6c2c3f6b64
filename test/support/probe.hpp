// Kernels that run any host callable in every lane, so that a test can be a few lines of one.
#pragma once

#include <functional>

#include "support/device.hpp"
#include "wavetile/arch/matrix_instruction.hpp"
#include "wavetile/runtime/launch.hpp"

namespace wavetile::test {

/// Probes call every instruction, and not only the public ones.
namespace arch = detail::arch;

using LaneBody = std::function<void(Byte* lds)>;

template <int cluster_blocks = 1>
struct Probe {
    using Arguments = const LaneBody*;
    static constexpr int threads = 128;
    static constexpr int lds_bytes = 16384;
    static constexpr int cluster = cluster_blocks;
    static constexpr bool runs_on(Target /*target*/) { return true; }
    static void run(const Arguments& body, Byte* lds) { (*body)(lds); }
};

inline Status run_lanes(const LaneBody& body, int blocks = 1) {
    return launch<Probe<>>(&body, blocks);
}

/// Calls `use` with an f16 instruction that the device has.
inline auto with_matrix_instruction(auto use) {
    const TargetFacts target = facts_of(device().target);
    if (target.vendor == Vendor::nvidia) return use(arch::MmaSync<f16>{});
    if (target.wave_size == 64) return use(arch::Mfma<f16, 8>{});
    return device().target == Target::gfx1100 ? use(arch::Wmma<f16, 1>{})
                                              : use(arch::Wmma<f16, 2>{});
}

/// Of 32-bit elements, in `rows` rows of 128 bytes. A box is one row.
inline detail::TensorMap row_map(const int* data, int rows = 1) {
    detail::TensorMap map{};
    require(detail::backend::encode({.base = data,
                                     .element_bytes = 4,
                                     .rank = 3,
                                     .lengths = {32, rows, 1},
                                     .byte_strides = {4, 128, 128},
                                     .box = {32, 1, 1},
                                     .steps = {1, 1, 1}},
                                    map));
    return map;
}

}  // namespace wavetile::test
