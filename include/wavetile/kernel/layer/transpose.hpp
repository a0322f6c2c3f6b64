// The kernel that copies between tensors whose densest axes differ. A tile turns in LDS, so that
// both the loads and the stores coalesce.
#pragma once

#include "wavetile/kernel/layer/layer_kernel.hpp"
#include "wavetile/kernel/layer/transpose_job.hpp"

namespace wavetile::detail {

template <class Input, class Output>
struct TransposeKernel : LayerKernel<TransposeJob, layer_threads, transpose_lds_bytes<Input>> {
    using Value = SumOf<Input>;
    static constexpr int lines_per_pass = layer_threads / transpose_tile;
    static constexpr int passes = transpose_tile / lines_per_pass;
    /// The odd pitch puts a column's elements in different banks.
    static constexpr int pitch = transpose_tile + 1;

    WAVETILE_DEVICE static void run(const TransposeJob& job, Byte* lds) {
        int matrix = arch::block_index();
        const Long first_column = Long{job.tiles[1].split_off(matrix)} * transpose_tile;
        const Long first_row = Long{job.tiles[0].split_off(matrix)} * transpose_tile;
        const auto rows = static_cast<int>(min<Long>(job.lengths[0] - first_row, transpose_tile));
        const auto columns =
            static_cast<int>(min<Long>(job.lengths[1] - first_column, transpose_tile));
        const auto origins = kept_addresses<2>(job.tensors, 0, matrix);
        const int place = arch::thread_index() % transpose_tile;
        const int line = arch::thread_index() / transpose_tile;
        auto* const tile = reinterpret_cast<Value*>(lds);
        begin_in_order();

        const Long input_offset = (first_row + line) * job.input_strides[0] +
                                  (first_column + place) * job.input_strides[1];
        Array<ElementRun<Input, 1>, passes> elements{};
        WAVETILE_UNROLL
        for (int pass = 0; pass < passes; ++pass) {
            const int further = pass * lines_per_pass;
            if (line + further >= rows || place >= columns) continue;
            elements[pass].load(pointer_to<const Input>(origins[0]) + input_offset +
                                further * job.input_strides[0]);
        }
        WAVETILE_UNROLL
        for (int pass = 0; pass < passes; ++pass) {
            Vector<Value, 1> value{};
            value.set(0, elements[pass][0]);
            arch::store<arch::Space::lds>(tile + (line + pass * lines_per_pass) * pitch + place,
                                          value);
        }
        arch::block_barrier();

        const Long output_offset = (first_row + place) * job.output_strides[0] +
                                   (first_column + line) * job.output_strides[1];
        WAVETILE_UNROLL
        for (int pass = 0; pass < passes; ++pass) {
            const int further = pass * lines_per_pass;
            if (line + further >= columns || place >= rows) continue;
            const Array<Value, 1> value{
                arch::load<arch::Space::lds, 1>(tile + place * pitch + line + further).get(0)};
            arch::store<arch::Space::global>(
                pointer_to<Output>(origins[1]) + output_offset + further * job.output_strides[1],
                arch::narrow_all<Output>(value));
        }
    }
};

}  // namespace wavetile::detail
