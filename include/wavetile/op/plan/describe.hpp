// The list of a plan's launches, for its user.
#pragma once

#include <vector>

#include "wavetile/op/instance/instance_name.hpp"
#include "wavetile/op/plan/execute.hpp"

namespace wavetile::detail {

/// A template for the same reason as `names_of`.
template <class Summaries = std::vector<LaunchSummary>>
WAVETILE_NOINLINE Summaries describe(const Strategy& strategy, const HelperKernels& helpers,
                                     const Call& call, const Device& device) {
    using Role = LaunchSummary::Role;
    const KernelRecord& kernel = *strategy.kernel;
    Summaries launches;
    const auto repack = [&](detail::Role role, const Repacking& repacking, const RepackJob&) {
        const bool transposes = repacking.source_order() == MatrixOrder::column_major;
        launches.push_back({.role = Role::repack,
                            .instance = role == result ? "unpack"
                                        : transposes   ? "repack_transposing"
                                                       : "repack",
                            .blocks = static_cast<int>(repacking.blocks()),
                            .threads = repack_threads});
        return Status{};
    };
    const auto gemm = [&](const GemmViews& views, const Division& division, LoweredGemm& lowered) {
        launches.push_back({.role = Role::gemm,
                            .instance = name_of(kernel),
                            .blocks = division.blocks,
                            .threads = kernel.entry.threads,
                            .batch = views.batch(),
                            .m = views.m(),
                            .n = views.n(),
                            .k = views.k(),
                            .k_pack = widest_access_bytes / kernel.input.bytes});
        if (division.is_split()) {
            launches.push_back({.role = Role::add_parts,
                                .instance = division.schedule.shares_straddle ? "add_parts_stream_k"
                                                                              : "add_parts_split_k",
                                .blocks = blocks_of(add_parts_job(kernel.instance, division,
                                                                  *lowered.output, device)),
                                .threads = helpers.add_parts.threads});
        }
        return Status{};
    };
    // The same walk succeeded when the strategy was priced.
    static_cast<void>(walk(strategy, call, device, nullptr, {repack, gemm}));
    return launches;
}

}  // namespace wavetile::detail
