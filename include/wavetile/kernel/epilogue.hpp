// What an epilogue is: a functor that turns each sum into the value that is stored.
//
//     struct BiasRelu {
//         WAVETILE_DEVICE float operator()(float sum, float bias) const { ... }
//     };
//
// After the sum come elements of up to four further tensors, widened to `float`, `double` or `int`,
// and then, if wanted, a `Where`. The further tensors have the output's type, unless the functor
// lists theirs: `using Inputs = wavetile::Inputs<float, f16>`.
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

template <Number... Ts>
struct Inputs {
    static constexpr int count = sizeof...(Ts);
};

inline constexpr int max_epilogue_inputs = 4;
static_assert(max_epilogue_inputs + 3 == detail::max_companions);

struct Identity {
    template <class Sum>
    WAVETILE_HOST_DEVICE constexpr Sum operator()(Sum sum) const {
        return sum;
    }
};

namespace detail {

template <class Functor, class... Arguments>
concept CallableWith =
    requires(const Functor& functor, Arguments... arguments) { functor(arguments...); };

/// The shortest list of tensors of the output's type that the functor accepts.
template <class Functor, class Sum, class Output, class... Ts>
constexpr auto deduce_inputs() {
    if constexpr (requires { typename Functor::Inputs; }) {
        return typename Functor::Inputs{};
    } else if constexpr (CallableWith<Functor, Sum, SumOf<Ts>...> ||
                         sizeof...(Ts) == max_epilogue_inputs) {
        return Inputs<Ts...>{};
    } else if constexpr (CallableWith<Functor, Sum, SumOf<Ts>..., Where> &&
                         !CallableWith<Functor, Sum, SumOf<Ts>..., SumOf<Output>>) {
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
    static constexpr bool wants_where = !CallableWith<Functor, Sum, SumOf<Ts>...>;
    static_assert(
        !wants_where || CallableWith<Functor, Sum, SumOf<Ts>..., Where>,
        "an epilogue must have a const call operator that takes the sum, then an element of "
        "each further tensor, then optionally a wavetile::Where");
    static_assert(sizeof...(Ts) <= max_epilogue_inputs,
                  "an epilogue may read at most 4 further tensors");
    static_assert(__is_trivially_copyable(Functor), "an epilogue must be trivially copyable");
};

}  // namespace detail

}  // namespace wavetile
