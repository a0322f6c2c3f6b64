// A trivially copyable tuple, so that a list of lengths can mix constants with run-time integers.
#pragma once

#include "wavetile/core/traits.hpp"

namespace wavetile {

namespace detail {

// Even an empty value is a member that takes room. Compilers differ in how they overlap empty
// ones, and a kernel's arguments must be laid out alike by all.
template <int index, class T>
struct TupleSlot {
    T value;
};

template <class Indices, class... Ts>
struct TupleSlots;
template <int... indices, class... Ts>
struct TupleSlots<Sequence<indices...>, Ts...> : TupleSlot<indices, Ts>... {};

}  // namespace detail

template <class... Ts>
struct Tuple : detail::TupleSlots<detail::Iota<sizeof...(Ts)>, Ts...> {};

template <class... Ts>
WAVETILE_HOST_DEVICE constexpr Tuple<Ts...> make_tuple(Ts... values) {
    return {{{values}...}};
}

template <int index, class T>
WAVETILE_HOST_DEVICE constexpr const T& get(const detail::TupleSlot<index, T>& slot) {
    return slot.value;
}

}  // namespace wavetile
