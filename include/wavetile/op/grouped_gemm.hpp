// Many matrix products of different sizes in one launch.
#pragma once

#include <span>

#include "wavetile/kernel/grouped_gemm.hpp"
#include "wavetile/op/gemm.hpp"

namespace wavetile {

namespace detail {

template <MatrixOrder a, MatrixOrder b, MatrixOrder d>
struct GroupedKind : GemmKind<a, b, d> {
    static constexpr bool wraps_kernel = true;
    template <class Kernel, class Extras, MatrixOrder a_order, MatrixOrder b_order>
    using Wrapped = GroupedKernel<Kernel, Extras, a_order, b_order>;
};

constexpr Tiling staged(Tiling tiling) {
    tiling.main_loop = MainLoop::staged;
    return tiling;
}

/// One matrix of a lowered job's batch, as a group.
inline GroupHead group_head(const KernelRecord& kernel, const LoadingJob& job, Long batch) {
    const auto matrix = [&](const void* data, const MatrixMap& map, MatrixOrder order,
                            int element_bytes) {
        const Long start = (map.origin + batch * map.sides[batch_side].strides[0]) * element_bytes;
        return GroupMatrix{
            arch::offset_by(static_cast<const Byte*>(data), start),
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

}  // namespace detail

/// The template arguments are `Gemm`'s, and the main loop is always the staged one. The epilogue is
/// common to all groups, and its `Where::batch` counts the matrices of all groups in order.
template <class ElementTypes, class ALayout = RowMajor, class BLayout = RowMajor,
          class DLayout = RowMajor, Tiling tiling = Tiling{}, class Epilogue = Identity>
class GroupedGemm {
    static_assert(!tiling.swap_operands && tiling.main_loop <= MainLoop::staged,
                  "a grouped GEMM has the staged main loop, and cannot swap its operands");
    using Extras = detail::ExtrasOf<ElementTypes, Epilogue>;
    using InputType = typename detail::TypesOf<ElementTypes>::Input;
    using Recipe =
        detail::Recipe<InputType, Extras, detail::staged(tiling),
                       detail::GroupedKind<ALayout::order, BLayout::order, DLayout::order>>;
    using Table = detail::GroupTable<Extras>;
    static constexpr GemmOrders orders{ALayout::order, BLayout::order, DLayout::order};

public:
    using Input = StorageOf<InputType>;
    using Output = typename Extras::Element;

    struct Group {
        GemmProblem problem;
        const Input* a;
        const Input* b;
        Output* d;
        EpilogueInputs<typename Extras::Inputs> inputs{};
    };

    /// This many matrices are described in a launch's own arguments.
    static constexpr int groups_per_launch = Table::capacity;

    /// What `run` needs to put more matrices than `groups_per_launch` into one launch; else 0.
    static Result<std::size_t> workspace_bytes(std::span<const Group> groups) {
        std::size_t count = 0;
        for (const Group& group : groups) {
            WAVETILE_TRY(validate(group.problem, orders));
            const detail::MatrixViews views(group.problem, orders);
            WAVETILE_TRY(detail::for_each_gemm(detail::call_of<Recipe>(views),
                                               [&](const detail::GemmViews& piece) {
                                                   count += piece.batch();
                                                   return Status{};
                                               }));
        }
        return count > groups_per_launch ? count * sizeof(typename Table::Entry) : 0;
    }

    /// Queues all the products on `stream`. If a group is invalid, nothing is written. With no
    /// workspace, every `groups_per_launch` matrices are a launch.
    static Status run(std::span<const Group> groups, const Epilogue& epilogue = {},
                      const Workspace& workspace = {}, Stream stream = nullptr) {
        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        const auto kernels = detail::KernelTable<Recipe>::for_device(*device);
        if (!kernels) return kernels.status();
        const auto needed = workspace_bytes(groups);
        if (!needed) return needed.status();
        const bool uses_workspace = *needed > 0 && workspace.data != nullptr;
        if (uses_workspace) {
            WAVETILE_TRY(detail::check_workspace(workspace, static_cast<Long>(*needed)));
        }

        const auto kernel = cheapest(*kernels, groups, epilogue, *device);
        if (!kernel) return kernel.status();
        Launcher launcher{
            .kernel = **kernel,
            .memory = uses_workspace ? static_cast<Entry*>(workspace.data) : nullptr,
            .stream = stream,
            .table = {.in_memory = nullptr, .count = 0, .functor = epilogue, .entries = {}}};
        WAVETILE_TRY(for_each_entry(**kernel, groups, epilogue,
                                    [&](const Entry& entry) { return launcher.add(entry); }));
        return launcher.launch();
    }

private:
    using Entry = typename Table::Entry;

    static Long blocks_of(const detail::KernelRecord& kernel, const Entry& entry) {
        return Long{ceil_div(entry.m, kernel.instance.m)} * ceil_div(entry.n, kernel.instance.n);
    }

    /// Collects entries, and launches when it must.
    struct Launcher {
        const detail::KernelRecord& kernel;
        Entry* memory;
        Stream stream;
        Table table;
        int stored = 0;
        Long blocks = 0;

        Status add(Entry entry) {
            const bool is_full = table.count == Table::capacity;
            if ((is_full && memory == nullptr) || blocks > detail::most_tiles) {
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
            WAVETILE_TRY(wavetile::launch<detail::StoreGroupTable<Extras>>(table, 1, stream));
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
            WAVETILE_TRY(detail::backend::launch(
                kernel.entry, &table, static_cast<int>(std::exchange(blocks, 0)), stream));
            table.count = 0;
            return {};
        }
    };

    static Status for_each_entry(const detail::KernelRecord& kernel, std::span<const Group> groups,
                                 const Epilogue& epilogue,
                                 detail::FunctionRef<Status(const Entry&)> visit) {
        Long first_matrix = 0;
        detail::LoweredGemm lowered;
        for (const Group& group : groups) {
            const detail::MatrixViews views(group.problem, orders);
            const auto binding = Recipe::binding({group.a, group.b, group.d}, group.inputs,
                                                 {.companions = {}, .functor = epilogue});
            detail::Call call = detail::call_of<Recipe>(views);
            detail::bind(call, binding);
            WAVETILE_TRY(detail::check_pointers(call, kernel));
            WAVETILE_TRY(detail::for_each_gemm(call, [&](const detail::GemmViews& piece) {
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

    static Entry entry_of(const detail::KernelRecord& kernel, const detail::LoweredGemm& lowered,
                          Long batch, [[maybe_unused]] Long first_matrix) {
        Entry entry{detail::group_head(
            kernel, *std::launder(reinterpret_cast<const detail::LoadingJob*>(lowered.bytes)),
            batch)};
        if constexpr (Table::companion_count > 0) {
            for (int i = 0; i < Table::companion_count; ++i) {
                const detail::Companion& companion = lowered.companions[i];
                const bool is_batch_coordinate = i == Extras::Inputs::count;
                entry.companions[i] = {.data = companion.data,
                                       .origin = companion.origin +
                                                 batch * companion.strides[detail::batch_side][0] +
                                                 (is_batch_coordinate ? first_matrix : 0),
                                       .row_stride = companion.strides[detail::row_side][0],
                                       .column_stride = companion.strides[detail::column_side][0],
                                       .is_vector = companion.is_vector};
            }
        }
        return entry;
    }

    /// Of the kernels that take every group.
    static Result<const detail::KernelRecord*> cheapest(const detail::KernelList& kernels,
                                                        std::span<const Group> groups,
                                                        const Epilogue& epilogue,
                                                        const Device& device) {
        const detail::KernelRecord* best = nullptr;
        double least_cycles = 0;
        Status refusal;
        for (const detail::KernelRecord& kernel : kernels) {
            double total = 0, longest = 0;
            refusal = for_each_entry(kernel, groups, epilogue, [&](const Entry& entry) {
                const double cycles = detail::tile_cycles(
                    kernel, ceil_div(entry.k, kernel.instance.k), device.target);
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

}  // namespace wavetile
