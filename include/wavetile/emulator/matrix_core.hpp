// Models of MFMA, WMMA and `mma.sync`. An instruction collects its operands from the registers of
// all the wave's lanes, by the vendor's layout.
//
// The layouts are written here from the manuals' side (which lane holds an element), apart from the
// ones in `arch/` that kernels assume (which elements a lane holds). Tests compare both with AMD's
// tables.
#pragma once

#include <cstring>
#include <vector>

#include "wavetile/core/math.hpp"
#include "wavetile/core/number.hpp"
#include "wavetile/emulator/machine.hpp"

namespace wavetile::detail::emulator {

/// A lane, and an element's position among that lane's registers.
struct Holder {
    int lane;
    int element;
};

/// A single-block MFMA with a `size` by `size` result.
template <int size, int depth, int sum_bytes>
struct MfmaLayout {
    static constexpr const char* name = "an MFMA";
    static constexpr const char* mnemonic = "mfma";
    static constexpr int lanes = 64;
    static constexpr int m = size;
    static constexpr int n = size;
    static constexpr int k = depth;

    static constexpr Holder a(int row, int at) {
        // Only gfx950's 8-bit floats have more than 16 elements a lane, and they come in two runs.
        constexpr int run = min(depth * size / lanes, 16);
        constexpr int lane_groups = lanes / size;
        return {.lane = size * (at / run % lane_groups) + row,
                .element = at / run / lane_groups * run + at % run};
    }
    static constexpr Holder b(int at, int column) { return a(column, at); }
    static constexpr Holder d(int row, int column) {
        constexpr int rows_together = sum_bytes == 8 ? 1 : 4;
        constexpr int lane_groups = lanes / size;
        const int run = row / rows_together;
        return {.lane = size * (run % lane_groups) + column,
                .element = run / lane_groups * rows_together + row % rows_together};
    }
};

/// RDNA 3's or 4's WMMA of 16x16x16.
template <int generation, int element_bytes>
struct WmmaLayout {
    static constexpr const char* name = "a WMMA";
    static constexpr const char* mnemonic = "wmma";
    static constexpr int lanes = 32;
    static constexpr int m = 16;
    static constexpr int n = 16;
    static constexpr int k = 16;
    /// Lanes 16 to 31 hold the factors of lanes 0 to 15 again.
    static constexpr bool repeats_factors = generation == 3;

    static constexpr Holder a(int row, int at) {
        if (repeats_factors) return {.lane = row, .element = at};
        constexpr int run = 8 / element_bytes;
        return {.lane = 16 * (at / run % 2) + row, .element = at / run / 2 * run + at % run};
    }
    static constexpr Holder b(int at, int column) { return a(column, at); }
    static constexpr Holder d(int row, int column) {
        if (generation == 3) return {.lane = 16 * (row % 2) + column, .element = row / 2};
        return {.lane = 16 * (row / 8) + column, .element = row % 8};
    }
};

/// `mma.sync.m16n8` over 32 bytes of depth, or `m8n8k4` for 8-byte elements.
template <int element_bytes>
struct MmaSyncLayout {
    static constexpr const char* name = "mma.sync";
    static constexpr const char* mnemonic = name;
    static constexpr int lanes = 32;
    static constexpr int m = element_bytes == 8 ? 8 : 16;
    static constexpr int n = 8;
    static constexpr int k = 32 / element_bytes;
    static constexpr int per_register = element_bytes < 4 ? 4 / element_bytes : 1;

    static constexpr Holder a(int row, int at) {
        const int word = at / per_register;
        return {.lane = 4 * (row % 8) + word % 4,
                .element = (word / 4 * 2 + row / 8) * per_register + at % per_register};
    }
    static constexpr Holder b(int at, int column) {
        const int word = at / per_register;
        return {.lane = 4 * column + word % 4,
                .element = word / 4 * per_register + at % per_register};
    }
    static constexpr Holder d(int row, int column) {
        return {.lane = 4 * (row % 8) + column / 2, .element = row / 8 * 2 + column % 2};
    }
};

/// Two tables: exact, and with 16-bit subnormals flushed to zero, as gfx90a's matrix cores do. It
/// is no lambda, which g++ would spend seconds trying to evaluate while it compiles.
template <class T>
Array<std::vector<float>, 2> decode_every_pattern() {
    constexpr Word patterns = 1U << (8 * sizeof(T));
    Array<std::vector<float>, 2> both;
    for (Word bits = 0; bits < patterns; ++bits) {
        const bool is_flushed = sizeof(T) == 2 && (bits & T::Format::infinity) == 0;
        both[0].push_back(decode<typename T::Format>(bits));
        both[1].push_back(is_flushed ? 0 : both[0].back());
    }
    return both;
}

/// Every pattern of a narrow float, widened. Decoding each time would be a third of the emulation.
template <class T>
const float* widened_patterns(bool flush_subnormals) {
    static const auto tables = decode_every_pattern<T>();
    return tables[flush_subnormals ? 1 : 0].data();
}

/// Reads the elements of registers or of LDS as a matrix core does.
template <Number Input>
class FactorReader {
public:
    FactorReader() {
        if constexpr (is_narrow) {
            table_ = widened_patterns<Input>(machine().launch().target == Target::gfx90a);
        }
    }

    SumOf<Input> operator()(const void* elements, int index) const {
        StorageOf<Input> element;
        std::memcpy(&element, static_cast<const Byte*>(elements) + index * sizeof(element),
                    sizeof(element));
        if constexpr (is_narrow) {
            return table_[element.bits];
        } else if constexpr (OneOf<Input, tf32>) {
            // The low 13 bits of the mantissa are dropped, not rounded.
            return bit_cast<float>(bit_cast<Word>(element) & 0xFFFFE000);
        } else {
            return element;
        }
    }

private:
    static constexpr bool is_narrow = requires { typename Input::Format; };
    const float* table_ = nullptr;
};

/// Integer sums wrap, as on the chips.
template <class Sum>
using Wrapping = Conditional<OneOf<Sum, i32>, Word, Sum>;

template <class Sum, int rows, int columns>
using Matrix = Array<Array<Sum, columns>, rows>;

template <class Sum, int rows, int depth, int columns>
[[gnu::always_inline]] inline void multiply_plainly(
    const Matrix<Sum, rows, depth>& __restrict left,
    const Matrix<Sum, depth, columns>& __restrict right,
    Matrix<Sum, rows, columns>& __restrict product) {
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            Sum sum = 0;
#pragma GCC unroll 32
            for (int at = 0; at < depth; ++at) {
                sum += left.elements[row].elements[at] * right.elements[at].elements[column];
            }
            product.elements[row].elements[column] = sum;
        }
    }
}

#if defined(__x86_64__)
[[gnu::target("avx2")]] void multiply_with_avx2(const auto& left, const auto& right,
                                                auto& product) {
    multiply_plainly(left, right, product);
}
#endif

/// The arithmetic of one instruction, once its operands have been collected.
void multiply_collected(const auto& left, const auto& right, auto& product) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) return multiply_with_avx2(left, right, product);
#endif
    multiply_plainly(left, right, product);
}

struct MultiplyOperands {
    const void* a;
    const void* b;
    void* sums;
};

template <class Layout, Number Input>
WAVETILE_NOINLINE void execute_multiply() {
    using Sum = Wrapping<SumOf<Input>>;
    if (machine().wave_size() != Layout::lanes) {
        machine().fault("this target lacks %s", Layout::name);
    }
    if (Observer* observer = running_lane->observer) {
        observer->multiply({.instruction = Layout::mnemonic,
                            .type = number_facts<Input>.name,
                            .m = Layout::m,
                            .n = Layout::n,
                            .k = Layout::k});
    }
    const FactorReader<Input> factor;
    Array<MultiplyOperands, Layout::lanes> lanes;
    for (int lane = 0; lane < Layout::lanes; ++lane) {
        lanes[lane] = operands_of<MultiplyOperands>(lane);
    }

    if constexpr (requires { requires Layout::repeats_factors; }) {
        constexpr int bytes = Layout::k * sizeof(StorageOf<Input>);
        for (int lane = 0; lane < 16; ++lane) {
            if (std::memcmp(lanes[lane].a, lanes[lane + 16].a, bytes) != 0 ||
                std::memcmp(lanes[lane].b, lanes[lane + 16].b, bytes) != 0) {
                machine().fault(
                    "lanes %d and %d give a WMMA different factors, which RDNA 3 forbids", lane,
                    lane + 16);
            }
        }
    }

    // All transposed, because a lane's sums lie down a column.
    Matrix<Sum, Layout::k, Layout::m> a;
    Matrix<Sum, Layout::n, Layout::k> b;
    Matrix<Sum, Layout::n, Layout::m> product;
    for (int row = 0; row < Layout::m; ++row) {
#pragma GCC unroll 8
        for (int at = 0; at < Layout::k; ++at) {
            a[at][row] = factor(lanes[Layout::a(row, at).lane].a, Layout::a(row, at).element);
        }
    }
    for (int column = 0; column < Layout::n; ++column) {
#pragma GCC unroll 8
        for (int at = 0; at < Layout::k; ++at) {
            b[column][at] =
                factor(lanes[Layout::b(at, column).lane].b, Layout::b(at, column).element);
        }
    }
    multiply_collected(b, a, product);
    for (int column = 0; column < Layout::n; ++column) {
#pragma GCC unroll 32
        for (int row = 0; row < Layout::m; ++row) {
            const Holder holder = Layout::d(row, column);
            static_cast<Sum*>(lanes[holder.lane].sums)[holder.element] += product[column][row];
        }
    }
}

/// `sums += a * b`, called by every lane of a wave with its own registers.
template <class Layout, Number Input>
void multiply(void* sums, const void* a, const void* b, CallSite site) {
    const MultiplyOperands operands{.a = a, .b = b, .sums = sums};
    if (wave_executes(Layout::name, site, &operands)) execute_multiply<Layout, Input>();
}

}  // namespace wavetile::detail::emulator
