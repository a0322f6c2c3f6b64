// Plan once, run often.
#pragma once

#include "wavetile/kernel/add_parts.hpp"
#include "wavetile/kernel/repack.hpp"
#include "wavetile/kernel/unpack.hpp"
#include "wavetile/op/operation.hpp"
#include "wavetile/op/plan/plan_base.hpp"
#include "wavetile/problem/problem_key.hpp"

namespace wavetile::detail {

template <class Recipe>
constexpr HelperKernels helpers_of() {
    // Only TMA's kernels need repacking.
    [[maybe_unused]] constexpr int wave_size = facts_of(Target::sm_90a).wave_size;
    HelperKernels helpers{
        .add_parts = entry_of<AddParts<typename Recipe::Extras>>(), .repack = {}, .unpack = {}};
    if constexpr (KernelTable<Recipe>::uses_tma()) {
        using Bits = UnsignedOfSize<number_facts<typename Recipe::Input>.bytes>;
        helpers.repack = {entry_of<Repack<Bits, MatrixOrder::row_major, wave_size>>(),
                          entry_of<Repack<Bits, MatrixOrder::column_major, wave_size>>()};
    }
    if constexpr (Recipe::tiling.repacks_output) {
        helpers.unpack =
            entry_of<Unpack<UnsignedOfSize<sizeof(typename Recipe::Extras::Element)>, wave_size>>();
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

/// A problem with its kernel chosen. It owns no device memory, can be copied, and may be run
/// from many threads at once, each with its own workspace. Its type does not depend on the
/// `Tiling`.
template <class Extras, class Described, class Tensors>
class Plan : public PlanBase<Plan<Extras, Described, Tensors>> {
public:
    Plan(const Described& described, bool is_swapped, PlanState state)
        : PlanBase<Plan>(std::move(state)), described_(described), is_swapped_(is_swapped) {}

    /// It does not wait for the device. The first run works out the launches for the later ones.
    Status run(const Tensors& tensors, const Workspace& workspace = {},
               Stream stream = nullptr) const {
        const auto binding = binding_of<Extras>(described_, tensors);
        Call bound = call();
        detail::bind(bound, binding);
        return this->state_.run(bound, workspace, stream);
    }

private:
    friend PlanBase<Plan>;
    Call call() const { return call_with<Extras>(described_, is_swapped_); }

    Described described_;
    bool is_swapped_;
};

/// `key` is the problem's, or empty if it has none.
template <class Recipe, class Tensors, class Described, class Extras = typename Recipe::Extras>
Result<Plan<Extras, Described, Tensors>> make_plan(const Described& described,
                                                   const std::string& key,
                                                   const PlanOptions& options) {
    const auto device = backend::current_device();
    if (!device) return device.status();
    PlanState state{.device = *device, .operation = operation_record_of<Recipe>(key)};
    if (const auto kernels = KernelTable<Recipe>::for_device(*device)) {
        state.built_in = *kernels;
        state.helpers = helpers_of<Recipe>();
    } else if (!state.has_advisor() || !state.operation.epilogue.is_whole) {
        return kernels.status();
    }
    WAVETILE_TRY(state.choose(call_with<Extras>(described, Recipe::is_swapped), options));
    return Plan<Extras, Described, Tensors>(described, Recipe::is_swapped, std::move(state));
}

}  // namespace wavetile::detail
