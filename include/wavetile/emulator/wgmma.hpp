// A model of Hopper's `wgmma`, with both operands in LDS under the 128-byte swizzle.
//
// Each wave of the warpgroup computes its own 16 rows. The sums change only at the wait, and the
// operands must stay as they were until then.
#pragma once

#include <cstring>
#include <memory>

#include "wavetile/emulator/matrix_core.hpp"
#include "wavetile/emulator/tensor_copy.hpp"

namespace wavetile::detail::emulator {

inline constexpr int wgmma_depth_bytes = 32;

struct WgmmaOperand {
    UnsignedLong descriptor;
    /// M or N is contiguous, rather than K.
    bool is_transposed;

    bool operator==(const WgmmaOperand&) const = default;
};

/// The rows of A that each wave takes.
inline constexpr int wgmma_wave_rows = 16;

inline int first_wgmma_row() { return running_lane->thread / 32 % 4 * wgmma_wave_rows; }

/// Calls `visit` on each 16 bytes of LDS that hold `rows` rows from `first_row` on, undoing the
/// descriptor's layout: in the order `[row][depth]`, or `[depth][row]` if transposed.
template <class Visit>
void for_each_piece(const WgmmaOperand& operand, int first_row, int rows, Visit visit) {
    const auto field = [&](int bit) {
        return static_cast<int>(operand.descriptor >> bit & 0x3FFF) * 16;
    };
    const int start = field(0), leading_offset = field(16), stride_offset = field(32);
    if (operand.descriptor >> 46 != UnsignedLong{1} << 16) {
        machine().fault("only wgmma's 128-byte swizzle, with a base offset of 0, is modelled");
    }
    const auto visit_piece = [&](int address) {
        const Byte* piece = running_lane->block->lds + swizzled(address);
        check_lds_access(piece, 16);
        visit(piece);
    };
    if (operand.is_transposed) {
        for (int at = 0; at < 16; ++at) {
            for (int row = first_row; row < first_row + rows; row += 8) {
                visit_piece(start + row / 64 * leading_offset + row % 64 * 2 +
                            at / 8 * stride_offset + at % 8 * box_row_bytes);
            }
        }
    } else {
        for (int row = first_row; row < first_row + rows; ++row) {
            for (int byte = 0; byte < wgmma_depth_bytes; byte += 16) {
                visit_piece(start + row / 8 * stride_offset + row % 8 * box_row_bytes + byte);
            }
        }
    }
}

inline void read_operand(const WgmmaOperand& operand, int first_row, int rows, Byte* out) {
    for_each_piece(operand, first_row, rows, [&](const Byte* piece) {
        std::memcpy(out, piece, 16);
        out += 16;
    });
}

struct WgmmaOperands {
    WgmmaOperand a;
    WgmmaOperand b;
    bool keeps_sums;
    void* sums;
};

template <Number Input, int n>
class Wgmma final : public Pending {
public:
    Wgmma() : operands_(operands_of<WgmmaOperands>(0)), factors_(read()) {
        for (int lane = 0; lane < 32; ++lane) {
            sums_[lane] = static_cast<Sum*>(operands_of<WgmmaOperands>(lane).sums);
        }
    }

    void finish() override {
        const Factors now = read();
        if (std::memcmp(&now, &factors_, sizeof(now)) != 0) {
            machine().fault("LDS changed while a wgmma was reading it");
        }
        const FactorReader<Input> factor;
        Matrix<Sum, rows, depth> a;
        Matrix<Sum, depth, n> b;
        for (int at = 0; at < depth; ++at) {
            for (int row = 0; row < rows; ++row) {
                a[row][at] =
                    factor(&now.a, operands_.a.is_transposed ? at * rows + row : row * depth + at);
            }
            for (int column = 0; column < n; ++column) {
                b[at][column] = factor(
                    &now.b, operands_.b.is_transposed ? at * n + column : column * depth + at);
            }
        }
        Matrix<Sum, rows, n> product;
        multiply_collected(a, b, product);
        for (int row = 0; row < rows; ++row) {
            for (int column = 0; column < n; ++column) {
                Sum& sum =
                    sums_[row % 8 * 4 + column % 8 / 2][column / 8 * 4 + row / 8 * 2 + column % 2];
                sum = operands_.keeps_sums ? sum + product[row][column] : product[row][column];
            }
        }
    }

private:
    using Sum = Wrapping<SumOf<Input>>;
    static constexpr int rows = wgmma_wave_rows;
    static constexpr int depth = wgmma_depth_bytes / number_facts<Input>.bytes;

    struct Factors {
        Array<Byte, rows * wgmma_depth_bytes> a;
        Array<Byte, n * wgmma_depth_bytes> b;
    };

    Factors read() const {
        Factors factors;
        read_operand(operands_.a, first_wgmma_row(), rows, factors.a.begin());
        read_operand(operands_.b, 0, n, factors.b.begin());
        return factors;
    }

    WgmmaOperands operands_;
    Factors factors_;
    Array<Sum*, 32> sums_{};
};

template <Number Input, int n>
WAVETILE_NOINLINE void start_wgmma(const WgmmaOperands& operands, CallSite site) {
    if (!wave_executes("wgmma", site, &operands)) return;
    if (machine().launch().target != Target::sm_90a) machine().fault("this target lacks wgmma");
    if (number_facts<Input>.bytes != 2 && (operands.a.is_transposed || operands.b.is_transposed)) {
        machine().fault("wgmma transposes only 16-bit operands");
    }
    for (int lane = 0; lane < 32; ++lane) {
        const auto& other = operands_of<WgmmaOperands>(lane);
        if (other.a != operands.a || other.b != operands.b ||
            other.keeps_sums != operands.keeps_sums) {
            machine().fault("its wgmma descriptors differ from lane %d's", lane);
        }
    }
    running_lane->wave->multiplies.add(std::make_unique<Wgmma<Input, n>>(), site);
    if (Observer* observer = running_lane->observer) {
        observer->start_wgmma(operands, {.instruction = "wgmma",
                                         .type = number_facts<Input>.name,
                                         .m = 4 * wgmma_wave_rows,
                                         .n = n,
                                         .k = wgmma_depth_bytes / number_facts<Input>.bytes});
    }
}

inline void commit_wgmma(CallSite site) {
    if (wave_executes("wgmma.commit_group", site)) running_lane->wave->multiplies.commit();
}

inline void wait_for_wgmma(int pending_groups, CallSite site) {
    if (wave_executes("wgmma.wait_group", site)) {
        wait_for(Unit::wgmma, running_lane->wave->multiplies, pending_groups);
    }
}

}  // namespace wavetile::detail::emulator
