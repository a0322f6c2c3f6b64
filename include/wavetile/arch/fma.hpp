// Ordinary multiply-adds (CK's DLOPS), dressed as a matrix instruction so that the same main loop
// runs them. `matrix_instruction.hpp` explains the members.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/multiply.hpp"
#include "wavetile/core/call_site.hpp"
#include "wavetile/core/target.hpp"

namespace wavetile::detail::arch {

/// Each lane computes 4x4 outputs. Its rows are spread out, so that neighbouring lanes read
/// neighbouring rows of LDS.
template <Number InputType, int lanes>
struct Fma {
    using Input = InputType;
    using Sum = SumOf<Input>;
    static constexpr Multiply kind = Multiply::fma;
    static constexpr int wave_size = lanes;
    static constexpr int a_rows = 4;
    static constexpr int b_rows = 4;
    static constexpr int lanes_across = 8;
    static constexpr int lanes_down = wave_size / lanes_across;
    static constexpr int m = a_rows * lanes_down;
    static constexpr int n = b_rows * lanes_across;
    static constexpr int depth_groups = 1;
    static constexpr int depth_per_lane = max(4 / number_facts<Input>.bytes, 1);
    static constexpr int sums_per_lane = a_rows * b_rows;

    using Factors = Vector<StorageOf<Input>, depth_per_lane>;
    using Sums = Array<Sum, sums_per_lane>;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return facts_of(target).wave_size == wave_size;
    }

    WAVETILE_HOST_DEVICE static constexpr int a_row(int lane, int i) {
        return lane / lanes_across + lanes_down * i;
    }
    WAVETILE_HOST_DEVICE static constexpr int b_row(int lane, int i) {
        return lane % lanes_across + lanes_across * i;
    }
    WAVETILE_HOST_DEVICE static constexpr int depth_group(int /*lane*/) { return 0; }
    WAVETILE_HOST_DEVICE static constexpr int sum_row(int lane, int i) {
        return a_row(lane, i / b_rows);
    }
    WAVETILE_HOST_DEVICE static constexpr int sum_column(int lane, int i) {
        return b_row(lane, i % b_rows);
    }

    WAVETILE_DEVICE static void run(Sums& sums, const Array<Factors, a_rows>& a,
                                    const Array<Factors, b_rows>& b, CallSite /*caller*/ = {}) {
        WAVETILE_UNROLL
        for (int at = 0; at < depth_per_lane; ++at) {
            Array<Sum, b_rows> right{};
            WAVETILE_UNROLL
            for (int column = 0; column < b_rows; ++column) {
                right[column] = widen(b[column].get(at));
            }
            WAVETILE_UNROLL
            for (int row = 0; row < a_rows; ++row) {
                const Sum left = widen(a[row].get(at));
                WAVETILE_UNROLL
                for (int column = 0; column < b_rows; ++column) {
                    sums[row * b_rows + column] =
                        add_wrapping(sums[row * b_rows + column], left * right[column]);
                }
            }
        }
    }
};

}  // namespace wavetile::detail::arch
