// Epilogues one after another.
#pragma once

#include "wavetile/core/tuple.hpp"
#include "wavetile/kernel/epilogue/epilogue.hpp"

namespace wavetile {

namespace detail {

template <class... Lists>
struct Joined;
template <class... Ts>
struct Joined<Inputs<Ts...>> {
    using Type = Inputs<Ts...>;
};
template <class... Left, class... Right, class... Rest>
struct Joined<Inputs<Left...>, Inputs<Right...>, Rest...>
    : Joined<Inputs<Left..., Right...>, Rest...> {};

template <class Stage>
using StageTraits = EpilogueTraits<Stage, float, SameAsOutput>;

}  // namespace detail

/// `Chain<Bias<>, Residual<>, Relu>`. Each stage gets the one before's result in place of the sum.
/// The chain's further inputs are its stages', in order.
template <class... Stages>
class Chain {
public:
    using Inputs = typename detail::Joined<typename detail::StageTraits<Stages>::Inputs...>::Type;

    constexpr Chain() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): `.epilogue = {{}, Scale{2.f}}` names the stages.
    constexpr Chain(const Stages&... stages) : stages_(wavetile::make_tuple(stages...)) {}

    template <class... Arguments>
        requires(sizeof...(Arguments) ==
                 Inputs::count + ((detail::StageTraits<Stages>::wants_where || ...) ? 1 : 0))
    WAVETILE_DEVICE auto operator()(auto sum, Arguments... arguments) const {
        return run_from<0, 0, Stages...>(sum, wavetile::make_tuple(arguments...));
    }

    constexpr bool ignores_input(int index) const { return is_ignored_from<0, Stages...>(index); }

private:
    template <int position, int first_input, class Stage, class... Later>
    WAVETILE_DEVICE auto run_from(auto value, const auto& arguments) const {
        constexpr int count = detail::StageTraits<Stage>::Inputs::count;
        const auto result =
            run_stage<first_input>(get<position>(stages_), value, arguments, detail::Iota<count>{});
        if constexpr (sizeof...(Later) == 0) {
            return result;
        } else {
            return run_from<position + 1, first_input + count, Later...>(result, arguments);
        }
    }

    template <int first_input, class Stage, int... own>
    WAVETILE_DEVICE static auto run_stage(const Stage& stage, auto value, const auto& arguments,
                                          detail::Sequence<own...>) {
        if constexpr (detail::StageTraits<Stage>::wants_where) {
            return stage(value, get<first_input + own>(arguments)...,
                         get<Inputs::count>(arguments));
        } else {
            return stage(value, get<first_input + own>(arguments)...);
        }
    }

    template <int position, class Stage, class... Later>
    constexpr bool is_ignored_from(int index) const {
        constexpr int count = detail::StageTraits<Stage>::Inputs::count;
        if constexpr (sizeof...(Later) > 0) {
            if (index >= count) return is_ignored_from<position + 1, Later...>(index - count);
        }
        return detail::ignores_input(get<position>(stages_), index);
    }

    Tuple<Stages...> stages_{};
};

namespace detail {
template <class... Stages>
inline constexpr bool has_state<Chain<Stages...>> = (has_state<Stages> || ...);
}  // namespace detail

}  // namespace wavetile
