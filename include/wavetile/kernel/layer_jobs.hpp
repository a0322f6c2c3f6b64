// The arguments of the layer kernels, and what the host must know of their shapes. An ordinary C++
// compiler can read this file, and so can name these kernels for the online compiler.
#pragma once

#include "wavetile/core/long_divisor.hpp"
#include "wavetile/core/vector.hpp"
#include "wavetile/kernel/epilogue.hpp"

namespace wavetile {

template <class... Ts>
struct Outputs {
    static constexpr int count = sizeof...(Ts);
};

/// In `Inputs`, a tensor that is never read: the function gets each element's offset in it.
struct ElementOffset {};

/// Inputs and outputs together.
inline constexpr int max_elementwise_tensors = 12;

namespace detail {

inline constexpr int layer_threads = 256;
/// For rows that fit the registers of so many lanes, but not those of `layer_threads`.
inline constexpr int long_row_threads = 512;
inline constexpr int max_walk_axes = 6;

/// A functor's members.
struct FunctorWords {
    Array<Word, 32> words;

    template <class Functor>
    WAVETILE_DEVICE Functor as() const {
        // Whole words where it can, since AMD's scalar loads have no narrower form.
        using Unit = Conditional<sizeof(Functor) % 4 == 0, Word, Byte>;
        const Vector<Unit, sizeof(words) / sizeof(Unit)> all{words};
        Array<Unit, sizeof(Functor) / sizeof(Unit)> units{};
        WAVETILE_UNROLL
        for (int i = 0; i < units.size(); ++i) units[i] = all.get(i);
        return bit_cast<Functor>(units);
    }
};

/// The axes that a reduction keeps, and those that it reduces. Elementwise work keeps them all.
enum WalkSide { kept_side, reduced_side };

/// Nested axes, outermost first, that one index runs over. It counts runs: the elements of the
/// innermost axis that a lane takes at once.
struct AxisWalk {
    Long count;
    int rank;
    Array<LongDivisor, max_walk_axes> lengths;
};

/// A lane loads several runs at once, one into each of its slots. They are equally far apart on the
/// outermost axis, so only the first needs locating, which costs a division for each other axis.
struct SlotSpacing {
    /// Between slots, on that axis.
    Long positions;
    /// The indices that a first slot takes.
    Long starts;
    /// Those below this fill one more slot than the others.
    Long longer_starts;
    int slots;

    WAVETILE_HOST_DEVICE constexpr int filled_from(Long start) const {
        return slots + (start < longer_starts ? 1 : 0);
    }
};

/// Strides are in bytes.
struct LayerOperand {
    /// 0 if the caller left the tensor out.
    Long address;
    /// Between the elements of a run. 0 if they are all one element.
    Long step;
    Long slot_stride;
    Array<Array<Long, max_walk_axes>, 2> strides;
    /// What an input that is left out reads as.
    float stand_in;
};

struct LayerJob {
    Array<AxisWalk, 2> walks;
    SlotSpacing spacing;
    Array<LayerOperand, max_elementwise_tensors> operands;
    FunctorWords functor;
};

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

inline constexpr int transpose_tile = 64;

/// Its `tensors` walk over matrices. The input is densest along rows, the output along columns.
struct TransposeJob {
    LayerJob tensors;
    /// Rows and then columns. The strides are in elements.
    Array<Long, 2> lengths;
    Array<Long, 2> input_strides;
    Array<Long, 2> output_strides;
    Array<FastDivisor, 2> tiles;
};

template <class Function, class InputList, class OutputList, int width>
struct ElementwiseKernel;
template <class Pass, int width, bool runs_along>
struct GroupKernel;
template <class Pass, bool runs_along, int lanes>
struct ResidentKernel;
template <class T, class Parameter, int lanes>
struct RowGradientKernel;
template <class Input, class Output>
struct TransposeKernel;

/// The sizes of the elements of a list of tensors. An `ElementOffset` has none.
struct ElementSizes {
    int count = 0;
    int sum = 0;
    int least = widest_access_bytes;

    WAVETILE_HOST_DEVICE constexpr void add(int bytes) {
        ++count;
        sum += bytes;
        if (bytes > 0) least = min(least, bytes);
    }

    /// Elements in a run: one widest access, but no more than arithmetic has registers for.
    WAVETILE_HOST_DEVICE constexpr int width() const { return min(widest_access_bytes / least, 8); }

    /// How many runs of every tensor a lane loads before it uses the first: the largest power of
    /// two up to `most` that fits so many registers.
    WAVETILE_HOST_DEVICE constexpr int runs_in_flight(int width, int most, int registers) const {
        // A single element takes a whole register, however narrow it is.
        const int bytes = max(width * sum, 4 * count);
        while (most > 1 && most * bytes > registers * 4) most /= 2;
        return most;
    }
};

template <class T>
inline constexpr int stored_bytes = OneOf<T, ElementOffset> ? 0 : static_cast<int>(sizeof(T));

template <template <class...> class List, class... Ts>
WAVETILE_HOST_DEVICE constexpr ElementSizes sizes_of(List<Ts...> /*list*/,
                                                     ElementSizes sizes = {}) {
    (sizes.add(stored_bytes<Ts>), ...);
    return sizes;
}

WAVETILE_HOST_DEVICE constexpr int elementwise_slots(ElementSizes inputs, int width) {
    return inputs.runs_in_flight(width, width == 1 ? 16 : 4, 32);
}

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

template <class Input>
inline constexpr int transpose_lds_bytes =
    transpose_tile * (transpose_tile + 1) * static_cast<int>(sizeof(SumOf<Input>));

}  // namespace detail

}  // namespace wavetile
