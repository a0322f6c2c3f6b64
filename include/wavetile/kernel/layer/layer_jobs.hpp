// What all layer kernels' arguments share. An ordinary C++ compiler can read this file and the
// other jobs, and so can name their kernels for the online compiler.
#pragma once

#include "wavetile/core/long_divisor.hpp"
#include "wavetile/core/vector.hpp"
#include "wavetile/kernel/epilogue/epilogue.hpp"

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

template <class Function, class InputList, class OutputList, int width>
struct ElementwiseKernel;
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

}  // namespace detail

}  // namespace wavetile
