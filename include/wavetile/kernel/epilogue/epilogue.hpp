// What an epilogue is: a functor that turns each sum into the value that is stored.
//
//     struct BiasRelu {
//         WAVETILE_DEVICE float operator()(float sum, float bias) const { ... }
//     };
//
// After the sum come elements of up to four further tensors, widened to `float`, `double` or `int`,
// and then, if wanted, a `Where`. The further tensors have the output's type, unless the functor
// lists theirs: `using Inputs = wavetile::Inputs<float, f16>`. It may also have a host function
// `bool ignores_input(int index) const`: such an input is not read, and arrives as zero.
#pragma once

#include "wavetile/core/number.hpp"
#include "wavetile/tensor/affine_matrix.hpp"

namespace wavetile {

/// An output element's coordinates. For a convolution they are the image, the position within it
/// (flattened), and the channel.
struct Where {
    Long batch;
    Long row;
    Long column;
};

/// In `Inputs`, stands for the operation's output type.
struct SameAsOutput {};

template <class... Ts>
struct Inputs {
    static constexpr int count = sizeof...(Ts);
};

inline constexpr int max_epilogue_inputs = 4;

struct Identity {
    template <class Sum>
    WAVETILE_HOST_DEVICE constexpr Sum operator()(Sum sum) const {
        return sum;
    }
};

namespace detail {

inline constexpr int where_coordinates = 3;
static_assert(max_epilogue_inputs + where_coordinates == max_companions);

/// What the functor is passed for an input of type `T`.
template <class T>
using Widened = SumOf<Conditional<OneOf<T, SameAsOutput>, float, T>>;

template <class Functor, class... Arguments>
concept CallableWith =
    requires(const Functor& functor, Arguments... arguments) { functor(arguments...); };

template <class Functor, bool wants_where, class... Arguments>
WAVETILE_HOST_DEVICE constexpr bool returns_nothing() {
    if constexpr (wants_where) {
        return returns_nothing<Functor, false, Arguments..., Where>();
    } else {
        return requires(const Functor& functor, Arguments... arguments) {
            { functor(arguments...) } -> OneOf<void>;
        };
    }
}

template <class Output, class... Ts>
Inputs<Conditional<OneOf<Ts, SameAsOutput>, Output, Ts>...> with_output_type(Inputs<Ts...>);

/// The functor's own list, or else the shortest list of the output's type that it accepts.
template <class Functor, class Sum, class Output, class... Ts>
constexpr auto deduce_inputs() {
    if constexpr (requires { typename Functor::Inputs; }) {
        return decltype(with_output_type<Output>(typename Functor::Inputs{})){};
    } else if constexpr (CallableWith<Functor, Sum, Widened<Ts>...> ||
                         sizeof...(Ts) == max_epilogue_inputs) {
        return Inputs<Ts...>{};
    } else if constexpr (CallableWith<Functor, Sum, Widened<Ts>..., Widened<Output>>) {
        // Before trying a `Where`, which would be a hard error in a generic functor's body.
        return Inputs<Ts..., Output>{};
    } else if constexpr (CallableWith<Functor, Sum, Widened<Ts>..., Where>) {
        return Inputs<Ts...>{};
    } else {
        return deduce_inputs<Functor, Sum, Output, Ts..., Output>();
    }
}

template <class Functor, class Sum, class Output,
          class = decltype(deduce_inputs<Functor, Sum, Output>())>
struct EpilogueTraits;

template <class Functor, class Sum, class Output, class... Ts>
struct EpilogueTraits<Functor, Sum, Output, Inputs<Ts...>> {
    using Inputs = wavetile::Inputs<Ts...>;
    static constexpr bool wants_where = !CallableWith<Functor, Sum, Widened<Ts>...>;
    static_assert(CallableWith<Functor, Sum, Widened<Ts>...> ||
                      CallableWith<Functor, Sum, Widened<Ts>..., Where>,
                  "an epilogue must have a const call operator that takes the sum, then an element "
                  "of each further tensor, then optionally a wavetile::Where");
    // nvcc empties device functions for the host's compiler, so there `auto` would be `void`.
#if !defined(__NVCC__) || defined(__CUDA_ARCH__)
    static_assert(!returns_nothing<Functor, wants_where, Sum, Widened<Ts>...>(),
                  "an epilogue must return the number to store");
#endif
    static_assert(sizeof...(Ts) <= max_epilogue_inputs,
                  "an epilogue may read at most 4 further tensors");
    static_assert(__is_trivially_copyable(Functor), "an epilogue must be trivially copyable");
};

/// An object with no members still has a byte, which may hold anything.
template <class Functor>
inline constexpr bool has_state = !__is_empty(Functor);

template <class Functor>
constexpr bool ignores_input([[maybe_unused]] const Functor& functor, [[maybe_unused]] int index) {
    if constexpr (requires { functor.ignores_input(index); }) {
        return functor.ignores_input(index);
    } else {
        return false;
    }
}

}  // namespace detail

}  // namespace wavetile
