// The sizes that the staged kernel, the shuffled store and the host must agree on.
#pragma once

#include "wavetile/core/math.hpp"
#include "wavetile/kernel/instance.hpp"

namespace wavetile::detail {

/// The part of its sums that a wave takes through LDS at once, as lines of the output.
struct ShufflePiece {
    static constexpr int columns = 32;
    int rows;
    int sum_bytes;
    bool is_transposed;

    /// `adjacent_rows` of the wave's are next to each other in the output.
    WAVETILE_HOST_DEVICE static constexpr ShufflePiece of(const GemmInstance& instance,
                                                          int adjacent_rows, int instruction_m,
                                                          int sum_bytes) {
        return {.rows = gcd(adjacent_rows, sum_bytes == 8 ? instruction_m : 32),
                .sum_bytes = sum_bytes,
                .is_transposed = instance.output.order == MatrixOrder::column_major};
    }

    WAVETILE_HOST_DEVICE constexpr int lines() const { return is_transposed ? int{columns} : rows; }
    WAVETILE_HOST_DEVICE constexpr int run() const { return is_transposed ? rows : int{columns}; }
    /// The padding spreads the lines over the banks.
    WAVETILE_HOST_DEVICE constexpr int pitch() const { return run() + output_vector; }
    WAVETILE_HOST_DEVICE constexpr int bytes() const { return lines() * pitch() * sum_bytes; }
};

/// The store reuses the operands' memory.
WAVETILE_HOST_DEVICE constexpr int staged_lds_bytes(const GemmInstance& instance, int instruction_m,
                                                    int input_bytes, int sum_bytes) {
    const auto piece =
        ShufflePiece::of(instance, instance.m / instance.waves_m, instruction_m, sum_bytes);
    return max(instance.stages * (instance.m + instance.n) * instance.k * input_bytes,
               instance.waves_m * instance.waves_n * piece.bytes());
}

}  // namespace wavetile::detail
