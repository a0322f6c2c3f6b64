// A lane's share of several tensors at once: a run of adjacent elements from each.
#pragma once

#include "wavetile/arch/compiler_hints.hpp"
#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/memory.hpp"
#include "wavetile/core/tuple.hpp"
#include "wavetile/kernel/layer/layer_jobs.hpp"

namespace wavetile::detail {

/// Addresses are integers, because those of absent tensors are worked out like any other.
template <class T>
WAVETILE_DEVICE T* pointer_to(Long address) {
    return arch::untraceable(reinterpret_cast<T*>(address));  // NOLINT(performance-no-int-to-ptr)
}

template <int count>
WAVETILE_DEVICE Array<Long, count> origins_of(const LayerOperand* operands) {
    Array<Long, count> addresses{};
    WAVETILE_UNROLL
    for (int i = 0; i < count; ++i) addresses[i] = operands[i].address;
    return addresses;
}

/// Moves the addresses of consecutive operands to the `index`th run of one side.
template <int count>
WAVETILE_DEVICE Array<Long, count> moved(Array<Long, count> addresses, const LayerJob& job,
                                         int first_operand, WalkSide side, Long index) {
    const auto move = [&](int axis, Long position) {
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) {
            addresses[i] += position * job.operands[first_operand + i].strides[side][axis];
        }
    };
    if constexpr (count > 0) {
        WAVETILE_NO_UNROLL
        for (int axis = job.walks[side].rank - 1; axis > 0; --axis) {
            move(axis, job.walks[side].lengths[axis].split_off(index));
        }
        move(0, index);
    }
    return addresses;
}

template <int count>
WAVETILE_DEVICE Array<Long, count> kept_addresses(const LayerJob& job, int first_operand,
                                                  Long index) {
    return moved(origins_of<count>(&job.operands[first_operand]), job, first_operand, kept_side,
                 index);
}

template <int count>
WAVETILE_DEVICE void step_to_next_slot(Array<Long, count>& addresses,
                                       const LayerOperand* operands) {
    WAVETILE_UNROLL
    for (int i = 0; i < count; ++i) {
        addresses[i] = arch::settled(addresses[i] + operands[i].slot_stride);
    }
}

/// The addresses of one element of each of several tensors that are laid out alike.
template <template <class...> class List, class... Ts>
WAVETILE_DEVICE Array<Long, sizeof...(Ts)> offset_origins(List<Ts...> /*types*/,
                                                          const Long* origins,
                                                          [[maybe_unused]] Long offset) {
    Array<Long, sizeof...(Ts)> addresses{};
    [[maybe_unused]] int i = 0;
    ((addresses[i] = arch::settled(origins[i] + offset * stored_bytes<Ts>), ++i), ...);
    return addresses;
}

template <class T, int width>
struct ElementRun {
    Vector<T, width> vector;

    WAVETILE_DEVICE void load(const T* elements) {
        vector = arch::load<arch::Space::global, width>(elements);
    }

    WAVETILE_DEVICE void load(const LayerOperand& operand, Long address) {
        if (width > 1 && operand.step != 0) {
            load(pointer_to<const T>(address));
            return;
        }
        auto one = arch::narrow_all<T>(Array<float, 1>{operand.stand_in});
        if (operand.address != 0) {
            one = arch::load<arch::Space::global, 1>(pointer_to<const T>(address));
        }
        WAVETILE_UNROLL
        for (int i = 0; i < one.word_count; ++i) vector.words[i] = one.words[i];
    }

    /// Fills a broadcast run. It is apart from `load`, which would otherwise wait for its data.
    WAVETILE_DEVICE void spread(const LayerOperand& operand) {
        if (width == 1 || operand.step != 0) return;
        vector.words[0] *= sizeof(T) == 1 ? 0x01010101 : sizeof(T) == 2 ? 0x00010001 : 1;
        WAVETILE_UNROLL
        for (int i = 1; i < vector.word_count; ++i) {
            vector.words[i] = vector.words[sizeof(T) == 8 ? i % 2 : 0];
        }
    }

    WAVETILE_DEVICE SumOf<T> operator[](int i) const { return arch::widen(vector.get(i)); }
};

template <int width>
struct ElementRun<ElementOffset, width> {
    Long first;
    Long step;

    WAVETILE_DEVICE void load(const LayerOperand& /*operand*/, Long address) { first = address; }
    WAVETILE_DEVICE void spread(const LayerOperand& operand) { step = operand.step; }
    WAVETILE_DEVICE Long operator[](int i) const { return first + i * step; }
};

template <int width, class List>
struct ElementRuns {
    WAVETILE_DEVICE void load(const LayerOperand* /*operands*/, const Long* /*addresses*/) {}
    WAVETILE_DEVICE void load_packed(const Long* /*origins*/, Long /*offset*/) {}
    WAVETILE_DEVICE void fill_with_stand_ins(const LayerOperand* /*operands*/) {}
    WAVETILE_DEVICE void load_present(const LayerOperand* /*operands*/, const Long* /*addresses*/) {
    }
    WAVETILE_DEVICE void spread(const LayerOperand* /*operands*/) {}
    WAVETILE_DEVICE auto call(const auto& function, int /*i*/, auto... values) const {
        return function(values...);
    }
};

template <int width, class T, class... Rest>
struct ElementRuns<width, Inputs<T, Rest...>> {
    ElementRun<T, width> first;
    ElementRuns<width, Inputs<Rest...>> rest;

    /// `spread` must follow.
    WAVETILE_DEVICE void load(const LayerOperand* operands, const Long* addresses) {
        first.load(*operands, *addresses);
        rest.load(operands + 1, addresses + 1);
    }
    WAVETILE_DEVICE void spread(const LayerOperand* operands) {
        first.spread(*operands);
        rest.spread(operands + 1);
    }
    /// For tensors that are all present and laid out alike.
    WAVETILE_DEVICE void load_packed(const Long* origins, Long offset) {
        first.load(pointer_to<const T>(*origins) + offset);
        rest.load_packed(origins + 1, offset);
    }

    WAVETILE_DEVICE void fill_with_stand_ins(const LayerOperand* operands) {
        first.vector = arch::narrow_all<T>(Array<float, width>::filled(operands->stand_in));
        rest.fill_with_stand_ins(operands + 1);
    }
    /// For tensors that are not broadcast. The runs of absent ones stay as they are.
    WAVETILE_DEVICE void load_present(const LayerOperand* operands, const Long* addresses) {
        if (operands->address != 0) first.load(pointer_to<const T>(*addresses));
        rest.load_present(operands + 1, addresses + 1);
    }

    /// `function(before..., element i of each run...)`
    WAVETILE_DEVICE auto call(const auto& function, int i, auto... before) const {
        return rest.call(function, i, before..., first[i]);
    }
};

/// A function with several outputs returns an `Array` or a `Tuple`.
template <int output, class Value>
WAVETILE_DEVICE Value output_of(const Value& value) {
    static_assert(output == 0, "a function with several outputs returns an Array or a Tuple");
    return value;
}
template <int output, class Value, int count>
WAVETILE_DEVICE Value output_of(const Array<Value, count>& values) {
    static_assert(output < count, "the function returns fewer values than it has outputs");
    return values[output];
}
template <int output, class... Values>
WAVETILE_DEVICE auto output_of(const Tuple<Values...>& values) {
    return get<output>(values);
}

template <int output, class T, class Result, int width>
WAVETILE_DEVICE Vector<T, width> run_of_output(const Array<Result, width>& results) {
    Array<decltype(output_of<output>(results[0])), width> values{};
    WAVETILE_UNROLL
    for (int i = 0; i < width; ++i) values[i] = output_of<output>(results[i]);
    return arch::narrow_all<T>(values);
}

struct RunDestination {
    Long address;
    bool is_wanted = true;
};

/// Stores a run of each output at `destination_of(output, element_bytes)`.
template <int output = 0, class T, class... Rest, class Result, int width>
WAVETILE_DEVICE void store_runs(Outputs<T, Rest...> /*types*/, const Array<Result, width>& results,
                                const auto& destination_of) {
    const RunDestination destination = destination_of(output, stored_bytes<T>);
    if (destination.is_wanted) {
        arch::store<arch::Space::global>(pointer_to<T>(destination.address),
                                         run_of_output<output, T>(results));
    }
    if constexpr (sizeof...(Rest) > 0) {
        store_runs<output + 1>(Outputs<Rest...>{}, results, destination_of);
    }
}

/// For tensors that are laid out alike, of which all but the first may be absent.
template <class List, class Results>
WAVETILE_DEVICE void store_packed(List types, const Results& results, const Long* tensors,
                                  Long offset) {
    store_runs(types, results, [&](int output, int bytes) {
        return RunDestination{tensors[output] + offset * bytes,
                              output == 0 || tensors[output] != 0};
    });
}

}  // namespace wavetile::detail
