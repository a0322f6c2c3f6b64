// A problem as one readable line, under which its tuning result is stored. Stored files hold these
// lines, so a problem's line must never change.
#pragma once

#include <string>

#include "wavetile/problem/conv_problem.hpp"
#include "wavetile/problem/gemm_problem.hpp"

namespace wavetile::detail {

/// Such as " stride=2x2".
WAVETILE_NOINLINE inline void append_field(std::string& key, const char* name, const Long* numbers,
                                           int count) {
    key.append(" ").append(name);
    for (int i = 0; i < count; ++i) {
        key.append(i == 0 ? "=" : "x").append(std::to_string(numbers[i]));
    }
}

inline void append_field(std::string& key, const char* name, Long number) {
    append_field(key, name, &number, 1);
}

/// Strides appear only if they are not the packed ones.
template <int rank>
WAVETILE_NOINLINE std::string key_of(const ConvProblem<rank>& problem, ConvDirection direction,
                                     ChannelOrder order) {
    std::string key = direction == ConvDirection::forward         ? "conv_forward"
                      : direction == ConvDirection::backward_data ? "conv_backward_data"
                                                                  : "conv_backward_weight";
    key += order == ChannelOrder::channels_last ? " channels_last" : " channels_first";
    append_field(key, "n", problem.batch);
    append_field(key, "c", problem.in_channels);
    append_field(key, "k", problem.out_channels);
    append_field(key, "g", problem.groups);
    append_field(key, "input", problem.input.begin(), rank);
    append_field(key, "filter", problem.filter.begin(), rank);
    append_field(key, "stride", problem.stride.begin(), rank);
    append_field(key, "dilation", problem.dilation.begin(), rank);
    append_field(key, "pad_before", problem.pad_before.begin(), rank);
    append_field(key, "pad_after", problem.pad_after.begin(), rank);
    if (problem.flip_filter) key += " flipped";

    ConvProblem<rank> packed = problem;
    packed.input_strides = packed.filter_strides = packed.output_strides =
        typename ConvProblem<rank>::Dimensions{};
    const auto strides = [&](const char* name, auto tensor) {
        const auto given = (problem.*tensor)(order).strides;
        if (given == (packed.*tensor)(order).strides) return;
        append_field(key, name, given.begin(), rank + 2);
    };
    strides("input_strides", &ConvProblem<rank>::input_tensor);
    strides("filter_strides", &ConvProblem<rank>::filter_tensor);
    strides("output_strides", &ConvProblem<rank>::output_tensor);
    return key;
}

WAVETILE_NOINLINE inline std::string key_of(const GemmProblem& problem, const GemmOrders& orders) {
    const Array matrices{problem.a(orders.a), problem.b(orders.b), problem.d(orders.d)};
    const Array matrix_orders{orders.a, orders.b, orders.d};
    std::string key = "gemm ";
    Array<Long, 3> leading{}, batch_strides{};
    for (int i = 0; i < 3; ++i) {
        const bool by_rows = matrix_orders[i] == MatrixOrder::row_major;
        key += by_rows ? 'r' : 'c';
        leading[i] = by_rows ? matrices[i].row_stride : matrices[i].column_stride;
        batch_strides[i] = matrices[i].batch_stride;
    }
    append_field(key, "m", problem.m);
    append_field(key, "n", problem.n);
    append_field(key, "k", problem.k);
    append_field(key, "leading", leading.begin(), 3);
    if (problem.batch != 1) {
        append_field(key, "batch", problem.batch);
        append_field(key, "batch_strides", batch_strides.begin(), 3);
    }
    return key;
}

}  // namespace wavetile::detail
