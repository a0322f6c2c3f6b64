// Plan once, run often.
#pragma once

#include "wavetile/kernel/add_parts.hpp"
#include "wavetile/kernel/repack.hpp"
#include "wavetile/kernel/unpack.hpp"
#include "wavetile/op/operation.hpp"
#include "wavetile/op/plan_state.hpp"
#include "wavetile/problem/problem_key.hpp"

namespace wavetile {

namespace detail {

template <class Recipe>
constexpr HelperKernels helpers_of() {
    HelperKernels helpers{
        .add_parts = entry_of<AddParts<typename Recipe::Extras>>(), .repack = {}, .unpack = {}};
    if constexpr (KernelTable<Recipe>::uses_tma()) {
        using Bits = UnsignedOfSize<number_facts<typename Recipe::Input>.bytes>;
        helpers.repack = {entry_of<Repack<Bits, MatrixOrder::row_major, 32>>(),
                          entry_of<Repack<Bits, MatrixOrder::column_major, 32>>()};
    }
    if constexpr (Recipe::tiling.repacks_output) {
        helpers.unpack =
            entry_of<Unpack<UnsignedOfSize<sizeof(typename Recipe::Extras::Element)>, 32>>();
    }
    return helpers;
}

template <class Recipe>
std::vector<std::string> instance_names() {
    const auto device = backend::current_device();
    if (!device) return {};
    const auto kernels = KernelTable<Recipe>::for_device(*device);
    return names_of(kernels ? *kernels : KernelList{});
}

/// A user who named anything in the `Tiling` gets that, and nothing from `tune/`.
template <class Recipe>
OperationRecord operation_record_of(const std::string& problem) {
    return {.problem = Recipe::tiling == Tiling{} ? problem : std::string(),
            .traits = Recipe::operation,
            .input = number_facts<typename Recipe::Input>,
            .output = number_facts<typename Recipe::Extras::Element>,
            .epilogue = text_of<typename Recipe::Extras::Functor>()};
}

}  // namespace detail

/// A problem with its kernel chosen. It owns no device memory, can be copied, and may be run
/// from many threads at once, each with its own workspace.
template <class Recipe, class Described, class Tensors>
class Plan : public detail::PlanBase<Plan<Recipe, Described, Tensors>> {
public:
    /// `key` is the problem's, or empty if it has none.
    static Result<Plan> make(const Described& described, const std::string& key,
                             const PlanOptions& options) {
        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        detail::PlanState state{.device = *device,
                                .operation = detail::operation_record_of<Recipe>(key)};
        if (const auto kernels = detail::KernelTable<Recipe>::for_device(*device)) {
            state.built_in = *kernels;
            state.helpers = detail::helpers_of<Recipe>();
        } else if (!state.has_advisor() || !state.operation.epilogue.is_whole) {
            return kernels.status();
        }
        WAVETILE_TRY(state.choose(detail::call_of<Recipe>(described), options));
        return Plan(described, std::move(state));
    }

    /// It does not wait for the device. The first run works out the launches for the later ones.
    Status run(const Tensors& tensors, const Workspace& workspace = {},
               Stream stream = nullptr) const {
        const auto binding = Recipe::binding(described_, tensors);
        detail::Call bound = call();
        detail::bind(bound, binding);
        return this->state_.run(bound, workspace, stream);
    }

private:
    friend detail::PlanBase<Plan>;
    Plan(const Described& described, detail::PlanState state)
        : detail::PlanBase<Plan>(std::move(state)), described_(described) {}
    detail::Call call() const { return detail::call_of<Recipe>(described_); }

    Described described_;
};

}  // namespace wavetile
