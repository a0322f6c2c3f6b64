// Runs a strategy, working out its launches on the way.
#pragma once

#include "wavetile/op/plan/planner.hpp"

namespace wavetile::detail {

/// The kernels that only plans launch.
struct HelperKernels {
    KernelEntry add_parts;
    /// By the source's order. Their addresses are null if no kernel uses TMA.
    Array<KernelEntry, 2> repack;
    /// Null unless a kernel `repacks_output`.
    KernelEntry unpack;
};

inline AddPartsJob add_parts_job(const GemmInstance& instance, const Division& division,
                                 const Output& output, const Device& device) {
    AddPartsJob job{.output = output,
                    .schedule = division.schedule,
                    .tile_lines = division.slot_lines,
                    .tile_columns = division.slot_columns,
                    .is_transposed = instance.output.order == MatrixOrder::column_major};
    job.output.is_vector &= instance.output.vector > 1;
    const int width = job.output.is_vector ? output_vector : 1;
    const int lines_at_once = output_vector / width;
    const int vectors_per_line = job.tile_columns / width;
    const int vectors = ceil_div(job.tile_lines, lines_at_once) * vectors_per_line;

    // Lanes share out the slots while each has several, and the chip has room for more lanes.
    const int slots = job.schedule.slots() / job.schedule.shared_tiles;
    const Long lanes = Long{vectors} * job.schedule.shared_tiles;
    constexpr Long lanes_per_unit = 1280;
    const Long chip_lanes = lanes_per_unit * device.compute_units;
    int teams = 1;
    while (teams < 32 && slots > 4 * teams && 2 * lanes * teams <= chip_lanes) teams *= 2;

    // Finding its column costs a lane far more than a line does, so none waits for a second round.
    const int turns = teams > 1 ? 1 : static_cast<int>(min<Long>(ceil_div(lanes, chip_lanes), 32));
    job.lines_per_lane = turns * lines_at_once;

    job.vectors_per_line = FastDivisor::of(vectors_per_line);
    job.vectors_per_block = FastDivisor::of(add_parts_threads / teams);
    job.blocks_per_tile =
        FastDivisor::of(ceil_div(ceil_div(job.tile_lines, job.lines_per_lane) * vectors_per_line,
                                 job.vectors_per_block.divisor));
    return job;
}

inline int blocks_of(const AddPartsJob& job) {
    return job.schedule.shared_tiles * job.blocks_per_tile.divisor;
}

struct Launch {
    KernelEntry entry;
    int blocks;
    bool takes_extras;
};

using LaunchVisitor = FunctionRef<Status(const Launch&, LaunchArguments&, const Companions&)>;

WAVETILE_NOINLINE inline Status for_each_launch(const Strategy& strategy,
                                                const HelperKernels& helpers, const Call& call,
                                                const Device& device, void* workspace,
                                                LaunchVisitor visit) {
    const KernelRecord& kernel = *strategy.kernel;
    const auto repack = [&](Role role, const Repacking& repacking, const RepackJob& given) {
        LaunchArguments arguments;
        const RepackJob& job = arguments.start<RepackJob>() = given;
        arguments.note_address(&job.strided.data);
        arguments.note_address(&job.packed);
        const KernelEntry& entry = role == result
                                       ? helpers.unpack
                                       : helpers.repack[static_cast<int>(repacking.source_order())];
        return visit({entry, static_cast<int>(repacking.blocks()), /*takes_extras=*/false},
                     arguments, {});
    };
    const auto gemm = [&](const GemmViews&, const Division& division,
                          LoweredGemm& lowered) -> Status {
        WAVETILE_TRY(visit({kernel.entry, division.blocks, /*takes_extras=*/true},
                           lowered.arguments, lowered.companions));
        if (!division.is_split()) return {};
        const AddPartsJob job = add_parts_job(kernel.instance, division, *lowered.output, device);
        lowered.start<AddPartsJob>() = job;
        return visit({helpers.add_parts, blocks_of(job), /*takes_extras=*/true}, lowered.arguments,
                     lowered.companions);
    };
    return walk(strategy, call, device, workspace, {repack, gemm});
}

inline Status send(const Launch& launch, const Call& call, LaunchArguments& arguments,
                   const Companions& companions, LaunchSink sink) {
    if (launch.takes_extras) arguments.append_extras(call, companions);
    return arguments.launch(launch.entry, launch.blocks, sink);
}

WAVETILE_NOINLINE inline Status execute(const Strategy& strategy, const HelperKernels& helpers,
                                        const Call& call, const Device& device, void* workspace,
                                        LaunchSink sink) {
    return for_each_launch(
        strategy, helpers, call, device, workspace,
        [&](const Launch& launch, LaunchArguments& arguments, const Companions& companions) {
            return send(launch, call, arguments, companions, sink);
        });
}

}  // namespace wavetile::detail
