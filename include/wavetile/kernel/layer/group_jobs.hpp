// The arguments of the kernels on groups, and what the host must know of their shapes.
#pragma once

#include "wavetile/kernel/layer/layer_jobs.hpp"

namespace wavetile::detail {

/// For rows that fit the registers of so many lanes, but not those of `layer_threads`.
inline constexpr int long_row_threads = 512;

/// A group that several blocks share takes three launches.
enum class GroupPhase { whole, gather, finish, apply };

struct GroupJob {
    LayerJob tensors;
    GroupPhase phase;
    /// Two to this power is how many lanes of a block share a group.
    int member_bits;
    /// Blocks that have the same part of different groups.
    FastDivisor tiles;
    int parts;
    /// In starts.
    Long part_length;
    /// How many adjacent columns make one group, where lanes take a reduced axis as if it were
    /// kept. Otherwise 1.
    FastDivisor fold;
    /// One for each group.
    Word* whole_states;
    /// For each column, one for each part.
    Word* part_states;
};

/// The lanes of a pass's `ResidentKernel`s that must fit a compute unit: the most that leave nvcc
/// enough registers. With 0 there is no such kernel.
struct ResidentLanes {
    int along = 0;
    int across = 0;

    WAVETILE_HOST_DEVICE constexpr int of(bool runs_along) const {
        return runs_along ? along : across;
    }
};

template <class Pass>
inline constexpr ResidentLanes resident_lanes_of{};
template <class Pass>
    requires requires { Pass::resident_lanes; }
inline constexpr ResidentLanes resident_lanes_of<Pass> = Pass::resident_lanes;

/// For each lane.
inline constexpr int row_gradient_columns = 16;
/// Two sums for each element of a run.
inline constexpr int row_gradient_lds_bytes =
    layer_threads * 8 * 2 * static_cast<int>(sizeof(float));

/// Its `tensors` are a `LayerNormGradientPass`'s, with one axis on each side. Their slots are a
/// turn apart: in each, the grid takes the next rows.
struct RowGradientJob {
    LayerJob tensors;
    int member_bits;
    int turns;
    int last_turn_rows;
    /// For each block, a row for the scale's gradient and one for the bias's.
    float* sums;
};

template <class Pass, int width, bool runs_along>
struct GroupKernel;
template <class Pass, bool runs_along, int lanes>
struct ResidentKernel;
template <class T, class Parameter, int lanes>
struct RowGradientKernel;

WAVETILE_HOST_DEVICE constexpr int group_slots(ElementSizes held, int width) {
    return width == 1 ? held.runs_in_flight(width, 16, 32) : held.runs_in_flight(width, 8, 48);
}

template <class State>
inline constexpr int state_bytes = __is_empty(State) ? 0 : static_cast<int>(sizeof(State));

template <class Pass>
inline constexpr int pass_width = sizes_of(typename Pass::Held{}).width();

template <class Pass, int width, bool runs_along, int lanes>
inline constexpr int group_lds_bytes =
    lanes * state_bytes<typename Pass::State> * (runs_along ? 1 : width);

}  // namespace wavetile::detail
