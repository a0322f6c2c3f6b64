// The host's part of a grouped GEMM: from the groups to tables, and to as few launches as they
// allow.
#pragma once

#include "wavetile/kernel/staged/grouped_gemm_table.hpp"
#include "wavetile/op/binding.hpp"
#include "wavetile/op/matrix_views.hpp"
#include "wavetile/op/plan/plan_state.hpp"

namespace wavetile::detail {

struct GemmGroupItem {
    GemmProblem problem;
    Array<const void*, 3> pointers{};
    Array<InputSource, max_epilogue_inputs> inputs{};
};

struct GemmGroupList {
    GemmOrders orders;
    std::size_t count;
    FunctionRef<GemmGroupItem(std::size_t)> at;

    bool is_swapped() const { return gemm_traits(orders).is_swapped(false); }
};

/// One matrix of a lowered job's batch, as a group.
inline GemmGroupHead group_head(const KernelRecord& kernel, const LoadingJob& job, Long batch) {
    const auto matrix = [&](const void* data, const MatrixMap& map, MatrixOrder order,
                            int element_bytes) {
        const Long start = (map.origin + batch * map.sides[batch_side].strides[0]) * element_bytes;
        return GemmGroupMatrix{
            moved_by(data, start),
            map.sides[order == MatrixOrder::row_major ? row_side : column_side].strides[0]};
    };
    return {.a = matrix(job.a.data, job.a.map, kernel.instance.a.order, kernel.input.bytes),
            .b = matrix(job.b.data, job.b.map, kernel.instance.b.order, kernel.input.bytes),
            .output = matrix(job.output.data, job.output.map, MatrixOrder::row_major,
                             kernel.output.bytes),
            .m = job.a.map.rows(),
            .n = job.b.map.rows(),
            .k = job.a.map.columns(),
            .first_block = 0,
            .stores_vectors = job.output.is_vector};
}

template <class Extras>
class GroupedGemmLauncher {
    using Table = GemmGroupTable<Extras>;
    using Epilogue = typename Extras::Functor;

public:
    static Result<std::size_t> workspace_bytes(const GemmGroupList& groups) {
        std::size_t count = 0;
        for (std::size_t index = 0; index < groups.count; ++index) {
            const GemmProblem problem = groups.at(index).problem;
            WAVETILE_TRY(validate(problem, groups.orders));
            const MatrixViews views(problem, groups.orders);
            WAVETILE_TRY(for_each_gemm(call_with<Extras>(views, groups.is_swapped()),
                                       [&](const GemmViews& piece) {
                                           count += piece.batch();
                                           return Status{};
                                       }));
        }
        return count > Table::capacity ? count * sizeof(typename Table::Entry) : 0;
    }

    /// `store_table` is `StoreGemmGroups<Extras>`.
    static Status run(const KernelList& kernels, const KernelEntry& store_table,
                      const Device& device, const GemmGroupList& groups, const Epilogue& epilogue,
                      const Workspace& workspace, Stream stream) {
        const auto needed = workspace_bytes(groups);
        if (!needed) return needed.status();
        const bool uses_workspace = *needed > 0 && workspace.data != nullptr;
        if (uses_workspace) {
            WAVETILE_TRY(check_workspace(workspace, static_cast<Long>(*needed)));
        }

        const auto kernel = cheapest(kernels, groups, epilogue, device);
        if (!kernel) return kernel.status();
        Queue queue{.kernel = **kernel,
                    .store_table = store_table,
                    .device = device,
                    .memory = uses_workspace ? static_cast<Entry*>(workspace.data) : nullptr,
                    .stream = stream,
                    .table = {.in_memory = nullptr,
                              .count = 0,
                              .die_order = {},
                              .functor = epilogue,
                              .entries = {}}};
        WAVETILE_TRY(for_each_entry(**kernel, groups, epilogue,
                                    [&](const Entry& entry) { return queue.add(entry); }));
        return queue.launch();
    }

private:
    using Entry = typename Table::Entry;

    static Long blocks_of(const KernelRecord& kernel, const Entry& entry) {
        return Long{ceil_div(entry.m, kernel.instance.m)} * ceil_div(entry.n, kernel.instance.n);
    }

    /// Collects entries, and launches when it must.
    struct Queue {
        const KernelRecord& kernel;
        const KernelEntry& store_table;
        const Device& device;
        Entry* memory;
        Stream stream;
        Table table;
        int stored = 0;
        Long blocks = 0;

        Status add(Entry entry) {
            const bool is_full = table.count == Table::capacity;
            if ((is_full && memory == nullptr) || blocks > most_tiles) {
                WAVETILE_TRY(launch());
            } else if (is_full) {
                WAVETILE_TRY(store());
            }
            entry.first_block = static_cast<int>(blocks);
            blocks += blocks_of(kernel, entry);
            table.entries[table.count++] = entry;
            return {};
        }

        Status store() {
            table.in_memory = memory + stored;
            WAVETILE_TRY(backend::launch(store_table, &table, 1, stream));
            stored += std::exchange(table.count, 0);
            return {};
        }

        Status launch() {
            if (blocks == 0) return {};
            table.in_memory = nullptr;
            if (stored > 0) {
                WAVETILE_TRY(store());
                table.in_memory = memory;
                table.count = std::exchange(stored, 0);
            }
            table.die_order = make_die_order(kernel, static_cast<int>(blocks), device);
            WAVETILE_TRY(backend::launch(kernel.entry, &table,
                                         static_cast<int>(std::exchange(blocks, 0)), stream));
            table.count = 0;
            return {};
        }
    };

    static Status for_each_entry(const KernelRecord& kernel, const GemmGroupList& groups,
                                 const Epilogue& epilogue,
                                 FunctionRef<Status(const Entry&)> visit) {
        Long first_matrix = 0;
        LoweredGemm lowered;
        for (std::size_t index = 0; index < groups.count; ++index) {
            const GemmGroupItem group = groups.at(index);
            const MatrixViews views(group.problem, groups.orders);
            const auto binding = Binding<Extras>::of(group.pointers, group.inputs,
                                                     {.companions = {}, .functor = epilogue});
            Call call = call_with<Extras>(views, groups.is_swapped());
            bind(call, binding);
            WAVETILE_TRY(check_pointers(call, kernel));
            WAVETILE_TRY(for_each_gemm(call, [&](const GemmViews& piece) {
                WAVETILE_TRY(kernel.lower(kernel, call, piece, lowered));
                for (Long batch = 0; batch < piece.batch(); ++batch) {
                    WAVETILE_TRY(visit(entry_of(kernel, lowered, batch, first_matrix)));
                }
                return Status{};
            }));
            first_matrix += group.problem.batch;
        }
        return {};
    }

    static Entry entry_of(const KernelRecord& kernel, const LoweredGemm& lowered, Long batch,
                          [[maybe_unused]] Long first_matrix) {
        Entry entry{group_head(kernel, lowered.arguments.job<LoadingJob>(), batch)};
        if constexpr (Table::companion_count > 0) {
            for (int i = 0; i < Table::companion_count; ++i) {
                const Companion& companion = lowered.companions[i];
                const bool is_batch_coordinate = i == Extras::Inputs::count;
                entry.companions[i] = {.data = companion.data,
                                       .origin = companion.origin +
                                                 batch * companion.strides[batch_side][0] +
                                                 (is_batch_coordinate ? first_matrix : 0),
                                       .row_stride = companion.strides[row_side][0],
                                       .column_stride = companion.strides[column_side][0],
                                       .is_vector = companion.is_vector};
            }
        }
        return entry;
    }

    /// Of the kernels that take every group.
    static Result<const KernelRecord*> cheapest(const KernelList& kernels,
                                                const GemmGroupList& groups,
                                                const Epilogue& epilogue, const Device& device) {
        const KernelRecord* best = nullptr;
        double least_cycles = 0;
        Status refusal;
        for (const KernelRecord& kernel : kernels) {
            double total = 0, longest = 0;
            refusal = for_each_entry(kernel, groups, epilogue, [&](const Entry& entry) {
                const GemmSize size{1, entry.m, entry.n, entry.k};
                const double cycles = ceil_div(entry.k, kernel.instance.k) *
                                          step_cycles(kernel, size, kernel.demand.resident_blocks,
                                                      /*busy=*/1, device) +
                                      storing_cycles(kernel.instance, size, /*is_partial=*/false);
                total += cycles * static_cast<double>(blocks_of(kernel, entry));
                longest = max(longest, cycles);
                return Status{};
            });
            if (refusal.code() == StatusCode::invalid_argument) return refusal;
            const double cycles = max(total / device.compute_units, longest);
            if (refusal.ok() && (best == nullptr || cycles < least_cycles)) {
                best = &kernel;
                least_cycles = cycles;
            }
        }
        if (best == nullptr) return refusal;
        return best;
    }
};

}  // namespace wavetile::detail
