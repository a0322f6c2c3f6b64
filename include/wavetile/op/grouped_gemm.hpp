// Many matrix products of different sizes in one launch.
#pragma once

#include <span>

#include "wavetile/kernel/staged/grouped_gemm.hpp"
#include "wavetile/op/gemm.hpp"
#include "wavetile/op/grouped_gemm_launcher.hpp"

namespace wavetile {

namespace detail {

template <MatrixOrder a, MatrixOrder b, MatrixOrder d>
struct GroupedKind : GemmKind<a, b, d> {
    static constexpr bool wraps_kernel = true;
    template <class Kernel, class Extras, MatrixOrder a_order, MatrixOrder b_order>
    using Wrapped = GroupedGemmKernel<Kernel, Extras, a_order, b_order>;
};

constexpr Tiling staged(Tiling tiling) {
    tiling.main_loop = MainLoop::staged;
    return tiling;
}

}  // namespace detail

/// The template arguments are `Gemm`'s, and the main loop is always the staged one. The epilogue is
/// common to all groups, and its `Where::batch` counts the matrices of all groups in order.
template <class ElementTypes, class ALayout = RowMajor, class BLayout = RowMajor,
          class DLayout = RowMajor, Tiling tiling = Tiling{}, class Epilogue = Identity>
class GroupedGemm {
    static_assert(!tiling.swap_operands && tiling.main_loop <= MainLoop::staged,
                  "a grouped GEMM has the staged main loop, and cannot swap its operands");
    using Extras = detail::ExtrasOf<ElementTypes, Epilogue>;
    using InputType = typename detail::TypesOf<ElementTypes>::Input;
    using Recipe =
        detail::Recipe<InputType, Extras, detail::staged(tiling),
                       detail::GroupedKind<ALayout::order, BLayout::order, DLayout::order>>;
    static constexpr GemmOrders orders{ALayout::order, BLayout::order, DLayout::order};

public:
    using Input = StorageOf<InputType>;
    using Output = typename Extras::Element;

    struct Group {
        GemmProblem problem;
        const Input* a;
        const Input* b;
        Output* d;
        detail::EpilogueInputs<typename Extras::Inputs> inputs{};
    };

    /// This many matrices are described in a launch's own arguments.
    static constexpr int groups_per_launch = detail::GemmGroupTable<Extras>::capacity;

    /// What `run` needs to put more matrices than `groups_per_launch` into one launch; else 0.
    static Result<std::size_t> workspace_bytes(std::span<const Group> groups) {
        return Launcher::workspace_bytes(Items(groups).list());
    }

    /// Queues all the products on `stream`. If a group is invalid, nothing is written. With no
    /// workspace, every `groups_per_launch` matrices are a launch.
    static Status run(std::span<const Group> groups, const Epilogue& epilogue = {},
                      const Workspace& workspace = {}, Stream stream = nullptr) {
        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        const auto kernels = detail::KernelTable<Recipe>::for_device(*device);
        if (!kernels) return kernels.status();
        return Launcher::run(*kernels, detail::entry_of<detail::StoreGemmGroups<Extras>>(), *device,
                             Items(groups).list(), epilogue, workspace, stream);
    }

private:
    using Launcher = detail::GroupedGemmLauncher<Extras>;

    struct Items {
        explicit Items(std::span<const Group> all) : groups(all) {}
        detail::GemmGroupItem operator()(std::size_t index) const {
            const Group& group = groups[index];
            return {group.problem, {group.a, group.b, group.d}, group.inputs.sources};
        }
        detail::GemmGroupList list() const { return {orders, groups.size(), *this}; }

        std::span<const Group> groups;
    };
};

}  // namespace wavetile
