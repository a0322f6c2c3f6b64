// Models of MFMA and `mma.sync`. An instruction collects its operands from the registers of all the
// wave's lanes, by the vendor's layout.
//
// The layouts are written here from the manuals' side (which lane holds an element), apart from the
// ones in `arch/` that kernels assume (which elements a lane holds). Tests compare both with AMD's
// tables.
#pragma once

#include <cstring>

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
    static constexpr int lanes = 64;
    static constexpr int m = size;
    static constexpr int n = size;
    static constexpr int k = depth;

    static constexpr Holder a(int row, int at) {
        constexpr int per_lane = depth * size / lanes;
        return {.lane = size * (at / per_lane) + row, .element = at % per_lane};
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

/// `mma.sync.m16n8` over 32 bytes of depth, or `m8n8k4` for 8-byte elements.
template <int element_bytes>
struct MmaSyncLayout {
    static constexpr const char* name = "mma.sync";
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

/// An element of a register or of LDS, as a matrix core reads it.
template <Number Input>
SumOf<Input> factor(const void* elements, int index, bool flush_subnormals = false) {
    StorageOf<Input> element;
    std::memcpy(&element, static_cast<const Byte*>(elements) + index * sizeof(element),
                sizeof(element));
    if constexpr (OneOf<Input, tf32>) {
        return bit_cast<float>(bit_cast<Word>(element) & 0xFFFFE000);
    } else {
        if constexpr (OneOf<Input, f16, bf16>) {
            if (flush_subnormals && (element.bits & Input::Format::infinity) == 0) return 0;
        }
        return element;
    }
}

/// Integer sums wrap, as on the chips.
template <class Sum>
using Wrapping = Conditional<OneOf<Sum, i32>, Word, Sum>;

/// One row of a product: `out[column] = sum of a[at] * b[at][column]`.
template <class Sum, int depth, int columns>
void multiply_row(const Sum* a, const Array<Array<Sum, columns>, depth>& b,
                  Array<Sum, columns>& out) {
    for (int column = 0; column < columns; ++column) {
        Sum sum = 0;
        _Pragma("GCC unroll 32") for (int at = 0; at < depth; ++at) sum += a[at] * b[at][column];
        out[column] = sum;
    }
}

struct MultiplyOperands {
    const void* a;
    const void* b;
    void* sums;
};

template <class Layout, Number Input>
WAVETILE_NOINLINE void execute_multiply() {
    using Sum = Wrapping<SumOf<Input>>;
    if (machine().wave_size() != Layout::lanes)
        machine().fault("this target lacks %s", Layout::name);
    const bool flush = machine().launch().target == Target::gfx90a;
    Array<MultiplyOperands, Layout::lanes> lanes;
    for (int lane = 0; lane < Layout::lanes; ++lane)
        lanes[lane] = operands_of<MultiplyOperands>(lane);

    Array<Array<Sum, Layout::n>, Layout::k> b;
    for (int at = 0; at < Layout::k; ++at) {
        for (int column = 0; column < Layout::n; ++column) {
            const Holder holder = Layout::b(at, column);
            b[at][column] = factor<Input>(lanes[holder.lane].b, holder.element, flush);
        }
    }
    for (int row = 0; row < Layout::m; ++row) {
        Array<Sum, Layout::k> a;
        for (int at = 0; at < Layout::k; ++at) {
            const Holder holder = Layout::a(row, at);
            a[at] = factor<Input>(lanes[holder.lane].a, holder.element, flush);
        }
        Array<Sum, Layout::n> product;
        multiply_row(a.begin(), b, product);
        for (int column = 0; column < Layout::n; ++column) {
            const Holder holder = Layout::d(row, column);
            static_cast<Sum*>(lanes[holder.lane].sums)[holder.element] += product[column];
        }
    }
}

/// `sums += a * b`, called by every lane of a wave with its own registers.
template <class Layout, Number Input>
void multiply(void* sums, const void* a, const void* b) {
    const MultiplyOperands operands{.a = a, .b = b, .sums = sums};
    if (wave_executes(Layout::name, &operands)) execute_multiply<Layout, Input>();
}

}  // namespace wavetile::detail::emulator
