// Many plain GEMMs of different sizes in one grid. Each block looks up its group, builds that
// group's job in registers, and runs the staged kernel on it.
#pragma once

#include "wavetile/core/target.hpp"
#include "wavetile/kernel/launch_order.hpp"
#include "wavetile/kernel/staged/grouped_gemm_table.hpp"

namespace wavetile::detail {

/// Copies the entries in its arguments to memory. Unlike a copy from the host, this needs no host
/// memory to outlive the call, so it can be captured in a graph.
template <class Extras>
struct StoreGemmGroups {
    using Arguments = GemmGroupTable<Extras>;
    static constexpr int threads = store_gemm_groups_threads;
    static constexpr int lds_bytes = 0;
    static_assert(Arguments::capacity <= threads);

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target /*target*/) { return true; }

    WAVETILE_DEVICE static void run(const Arguments& table, Byte* /*lds*/) {
        const int index = arch::thread_index();
        if (index < table.count) table.in_memory[index] = table.entries[index];
    }
};

template <class Kernel, class Extras, MatrixOrder a_order, MatrixOrder b_order>
struct GroupedGemmKernel : Kernel {
    using Arguments = GemmGroupTable<Extras>;

    WAVETILE_DEVICE static void run(const Arguments& table, Byte* lds) {
        begin_in_order();
        const int item = table.die_order.item_of(arch::block_index());
        const Entry group = table.in_memory != nullptr
                                ? find(item, table.in_memory, table.count)
                                : find(item, table.entries.begin(), table.count);

        LoadingJob job;
        job.a.data = group.a.data;
        job.b.data = group.b.data;
        job.output.data = const_cast<void*>(group.output.data);
        job.output.is_vector = group.stores_vectors;
        job.output.partial_sums = nullptr;
        describe(job.a.map, group.m, group.k, a_order, group.a.leading);
        describe(job.b.map, group.n, group.k, b_order, group.b.leading);
        describe(job.output.map, group.m, group.n, MatrixOrder::row_major, group.output.leading);

        Extras extras{.companions = {}, .functor = table.functor};
        if constexpr (Arguments::companion_count > 0) {
            WAVETILE_UNROLL
            for (int i = 0; i < Arguments::companion_count; ++i) {
                const GemmGroupCompanion& companion = group.companions[i];
                extras.companions[i] = {
                    .data = companion.data,
                    .origin = companion.origin,
                    .strides = {{{}, {companion.row_stride}, {companion.column_stride}}},
                    .is_vector = companion.is_vector};
            }
        }
        const int tile = item - group.first_block;
        const int tiles_across = ceil_div(group.n, Kernel::Loaders::BTile::rows);
        const Work work{.tile = {.batch = 0,
                                 .row = arch::wave_uniform(tile / tiles_across),
                                 .column = arch::wave_uniform(tile % tiles_across)},
                        .first_step = 0,
                        .end_step = ceil_div(group.k, Kernel::Loaders::BTile::columns),
                        .slot = -1};
        Kernel::run_work(job, extras, work, lds);
    }

private:
    using Entry = typename Arguments::Entry;

    /// The last group that starts at or before the item.
    WAVETILE_DEVICE static Entry find(int item, const Entry* groups, int count) {
        int first = 0;
        while (count > 1) {
            const int half = count / 2;
            if (groups[first + half].first_block <= item) first += half;
            count -= half;
        }
        return groups[first];
    }

    WAVETILE_DEVICE static void describe(SideMap& side, int length, Long stride) {
        constexpr FastDivisor take_all = FastDivisor::of(int_max);
        side = {.indexer = {.length = length,
                            .run = length,
                            .divisors = {take_all, take_all, take_all}},
                .steady_run = length,
                .strides = {stride},
                .position_steps = {}};
    }

    WAVETILE_DEVICE static void describe(MatrixMap& map, int rows, int columns, MatrixOrder order,
                                         Long leading) {
        map.origin = 0;
        map.origin_positions = {};
        map.limits = {1, 1, 1};
        describe(map.sides[batch_side], 1, 0);
        describe(map.sides[row_side], rows, order == MatrixOrder::row_major ? leading : 1);
        describe(map.sides[column_side], columns, order == MatrixOrder::row_major ? 1 : leading);
    }
};

}  // namespace wavetile::detail
