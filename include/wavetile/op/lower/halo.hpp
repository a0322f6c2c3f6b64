// From a convolution's views to the halo kernel's arguments.
#pragma once

#include "wavetile/op/lower/halo_tiles.hpp"

namespace wavetile::detail {

/// Few channels would leave most of each piece empty. If the taps of a row lie end to end, they
/// become one tap with all of their channels, on an image as wide as the output.
inline void join_rows_of_taps(Stencil& stencil, LdsImage& halo, bool reads_filter) {
    StencilFilter& filter = stencil.filter;
    const int channels = stencil.inputs;
    const Long row_length = Long{stencil.input.lengths[0]} * channels;
    const bool is_filter_even =
        !reads_filter || channels == 1 || filter.tap_strides[0] == channels * filter.input_stride;
    if (stencil.groups != 1 || channels >= piece_channels || stencil.taps[0] < 2 ||
        stencil.dilation[0] != 1 || stencil.input.strides[0] != channels || !is_filter_even) {
        return;
    }
    halo.row.first = stencil.first[0] * channels;
    halo.row.step = stencil.stride[0] * channels;
    halo.row.length = static_cast<int>(row_length);
    stencil.input.data = moved_by(stencil.input.data, 2 * Long{halo.row.first});
    stencil.input.lengths[0] = stencil.output.lengths[0];
    stencil.input.strides[0] = halo.row.step;
    stencil.inputs *= stencil.taps[0];
    stencil.first[0] = 0;
    stencil.taps[0] = stencil.stride[0] = 1;
    if (channels == 1) filter.input_stride = filter.tap_strides[0];
    filter.tap_strides[0] = 0;
}

class HaloLowering {
public:
    WAVETILE_NOINLINE static Status lower(const KernelRecord& kernel, const Call& call,
                                          const GemmViews& views, LoweredGemm& lowered) {
        auto& job = lowered.start<HaloJob>();
        WAVETILE_TRY(lower_stencil(kernel, call, views, job, lowered));
        join_rows_of_taps(job.stencil, job.halo, !kernel.instance.is_filter_gradient);
        WAVETILE_TRY(HaloLowering(kernel.instance, job).cut_into_slabs());
        const HaloTiles tiles(kernel, job);
        const auto tile = tiles.best();
        if (!tile) return tile.status();
        cut_into_tiles(job, *tile);
        tiles.lay_out(*tile);

        const int filter_pieces =
            kernel.instance.is_filter_gradient ? 0 : job.terms() * kernel.instance.n;
        lowered.stencil_work = {
            .slabs = job.slabs.divisor,
            .items = job.tiles.count,
            .item_cycles = tiles.cycles_of(*tile),
            .setup_cycles = 2 * halo_loading_cycles(filter_pieces, job.other.is_vector)};
        return {};
    }

private:
    HaloLowering(const GemmInstance& instance, HaloJob& job)
        : instance_(instance), job_(job), stencil_(job.stencil) {}

    int readers() const { return instance_.n / max(instance_.k, piece_channels); }

    Status check_groups() const {
        const int inputs = stencil_.inputs;
        const bool fills_pieces =
            instance_.k < piece_channels ? inputs == instance_.k : inputs % piece_channels == 0;
        if (instance_.k == instance_.n || (stencil_.outputs == instance_.k && fills_pieces)) {
            return {};
        }
        return Status::unsupported(
            "this instance is for groups of {} outputs whose inputs fill 16 bytes evenly, but "
            "these have {} and {}",
            instance_.k, stencil_.outputs, inputs);
    }

    Status cut_into_slabs() const {
        WAVETILE_TRY(check_groups());
        const int slab_groups = instance_.n / instance_.k;
        const int slabs_per_group = ceil_div(stencil_.outputs, instance_.k);
        job_.slabs_per_group = FastDivisor::of(slabs_per_group);
        job_.slabs = FastDivisor::of(ceil_div(stencil_.groups, slab_groups) * slabs_per_group);
        job_.taps = PixelGrid::of(stencil_.taps);
        job_.pieces_per_group = FastDivisor::of(ceil_div(stencil_.inputs, piece_channels));
        job_.halo.pieces = FastDivisor::of(readers() * job_.pieces_per_group.divisor);

        // A run of channels is one group's, unless the slab has several.
        const auto has_whole_runs = [&](int channels, int vector) {
            return channels * (slab_groups > 1 ? stencil_.groups : 1) % vector == 0;
        };
        job_.halo.is_vector = job_.halo.row.length == 0 &&
                              has_whole_runs(stencil_.inputs, piece_channels) &&
                              is_aligned(stencil_.input, piece_channels, 2);
        if (!instance_.is_filter_gradient) {
            job_.output.is_vector &= has_whole_runs(stencil_.outputs, output_vector);
            job_.other.is_vector = has_whole_filter_pieces();
            return {};
        }
        job_.other.is_vector = has_whole_runs(stencil_.outputs, piece_channels) &&
                               is_aligned(stencil_.output, piece_channels, 2);
        job_.other.pieces = FastDivisor::of(instance_.n / piece_channels);
        const int most_terms = instance_.waves_m / readers() * instance_.wave_rows / piece_channels;
        if (job_.terms() <= most_terms) return {};
        return Status::unsupported(
            "this instance holds {} (tap, channel) pairs of a group, but these have {}",
            most_terms * piece_channels, job_.terms() * piece_channels);
    }

    bool has_whole_filter_pieces() const {
        const StencilFilter& filter = stencil_.filter;
        Long offsets = address_of(filter.data) / 2 | filter.output_stride | filter.group_stride |
                       stencil_.inputs;
        for (const Long stride : filter.tap_strides) offsets |= stride;
        return filter.input_stride == 1 && offsets % piece_channels == 0;
    }

    const GemmInstance& instance_;
    HaloJob& job_;
    const Stencil& stencil_;
};

}  // namespace wavetile::detail
