// From a convolution's views to the depthwise kernel's arguments.
#pragma once

#include "wavetile/op/lower/stencil.hpp"
#include "wavetile/op/plan/stencil_costs.hpp"

namespace wavetile::detail {

inline Status check_depthwise(const GemmInstance& instance, const Stencil& stencil) {
    if (stencil.inputs != 1 || stencil.outputs != 1) {
        return Status::unsupported(
            "the depthwise kernel takes groups of 1 channel, but these have {} and {}",
            stencil.inputs, stencil.outputs);
    }
    if (stencil.input.lengths[2] != 1 || stencil.output.lengths[2] != 1 || stencil.taps[2] != 1 ||
        stencil.first[2] != 0) {
        return Status::unsupported("the depthwise kernel takes at most two dimensions");
    }
    const Array<int, 2> taps{instance.taps_across, instance.taps_down};
    for (int axis = 0; axis < 2; ++axis) {
        if (!is_within(taps[axis] - stencil.taps[axis], instance.is_filter_gradient ? 1 : 2) ||
            (stencil.stride[axis] != instance.stride && stencil.output.lengths[axis] > 1) ||
            (stencil.dilation[axis] != 1 && stencil.taps[axis] > 1)) {
            return Status::unsupported(
                "this instance is for {} by {} taps, a stride of {} and no dilation",
                instance.taps_down, instance.taps_across, instance.stride);
        }
    }
    return {};
}

inline Status check_depthwise_image(const Image& image, int channels, int vector,
                                    int element_bytes) {
    // No tile reaches further than this along an axis.
    constexpr Long longest_stride = int_max / 256;
    if (!is_within(image.strides[0] | image.strides[1], longest_stride)) {
        return Status::unsupported("the depthwise kernel takes rows under {} elements apart",
                                   longest_stride);
    }
    if (channels % vector == 0 && is_aligned(image, vector, element_bytes)) return {};
    return Status::unsupported("this instance needs channels and pixels aligned to {} elements",
                               vector);
}

/// The team that leaves fewest lanes idle, and reads the longest runs of whole 32-byte sectors.
inline int best_team_lanes(int vectors, int vector_bytes) {
    int best = 1;
    double best_score = 0;
    for (int lanes = 1; lanes <= min(vectors, 64); ++lanes) {
        const int bytes = lanes * vector_bytes;
        const int busy_lanes = depthwise_threads / lanes * lanes;
        const double waste = lanes == vectors ? 0 : bytes % 32 == 0 ? 8 : 40;
        const double score = static_cast<double>(busy_lanes) * vectors / round_up(vectors, lanes) *
                             bytes / (bytes + waste);
        if (score > best_score) {
            best = lanes;
            best_score = score;
        }
    }
    return best;
}

WAVETILE_NOINLINE inline Status lower_depthwise(const KernelRecord& kernel, const Call& call,
                                                const GemmViews& views, LoweredGemm& lowered) {
    const GemmInstance& instance = kernel.instance;
    auto& job = lowered.start<DepthwiseJob>();
    WAVETILE_TRY(lower_stencil(kernel, call, views, job, lowered));
    const Stencil& stencil = job.stencil;
    WAVETILE_TRY(check_depthwise(instance, stencil));
    WAVETILE_TRY(
        check_depthwise_image(stencil.input, stencil.groups, instance.k, kernel.input.bytes));
    if (instance.is_filter_gradient) {
        WAVETILE_TRY(
            check_depthwise_image(stencil.output, stencil.groups, instance.k, kernel.input.bytes));
    } else {
        const AffineMatrix d = with_all_channels(views.d, /*is_filter_gradient=*/false);
        WAVETILE_TRY(
            check_vectors({"D", job.output.data, kernel.output.bytes}, d, column_side, instance.k));
        mark_vector_inputs(call, d, instance.k, lowered);
    }

    const int vectors = stencil.groups / instance.k;
    const int lanes = best_team_lanes(vectors, instance.k * kernel.input.bytes);
    job.team_lanes = FastDivisor::of(lanes);
    job.teams = depthwise_threads / lanes;
    job.slabs = FastDivisor::of(ceil_div(vectors, lanes));
    cut_into_tiles(job, {instance.n, instance.m, 1, 1});
    lowered.stencil_work = {.slabs = job.slabs.divisor,
                            .items = ceil_div(job.tiles.count, job.teams),
                            .item_cycles = depthwise_tile_cycles(instance),
                            .setup_cycles = depthwise_setup_cycles(instance)};
    return {};
}

}  // namespace wavetile::detail
