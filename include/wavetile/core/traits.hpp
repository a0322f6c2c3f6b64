// The few standard types and traits that device code needs. Online compilers have no standard
// headers.
#pragma once

#include "wavetile/core/config.hpp"

namespace wavetile {

using Byte = unsigned char;
/// The content of one 32-bit register.
using Word = unsigned int;
/// Lengths, strides and offsets of whole tensors.
using Long = long long;
using UnsignedLong = unsigned long long;

template <class To, class From>
WAVETILE_HOST_DEVICE constexpr To bit_cast(const From& from) {
    return __builtin_bit_cast(To, from);
}

namespace detail {

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool condition, class Then, class Else>
struct Choose {
    using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
    using Type = Else;
};
template <bool condition, class Then, class Else>
using Conditional = typename Choose<condition, Then, Else>::Type;

template <int bytes>
using UnsignedOfSize = Conditional<
    bytes == 1, Byte,
    Conditional<bytes == 2, unsigned short, Conditional<bytes == 4, Word, UnsignedLong>>>;

/// `T`, made to depend on a template's parameter, so that it is checked only when that is known.
template <class T, class On>
struct Dependent {
    using Type = T;
};

template <int... values>
struct Sequence {};

template <int count, int... tail>
struct CountUp : CountUp<count - 1, count - 1, tail...> {};
template <int... values>
struct CountUp<0, values...> {
    using Type = Sequence<values...>;
};
/// `Sequence<0, 1, ..., count - 1>`.
template <int count>
using Iota = typename CountUp<count>::Type;

}  // namespace detail

template <class T, class... Candidates>
concept OneOf = (detail::is_same<T, Candidates> || ...);

}  // namespace wavetile
