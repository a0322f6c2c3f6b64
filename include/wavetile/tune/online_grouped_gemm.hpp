// A grouped GEMM whose types and layouts are values, and whose kernels are compiled while the
// program runs. It has no epilogue, and its results are not stored.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wavetile/op/grouped_gemm_launcher.hpp"
#include "wavetile/tune/online_operation.hpp"

namespace wavetile {

class OnlineGroupedGemm {
    using Launcher = detail::GroupedGemmLauncher<detail::Extras<Identity, float, float>>;

public:
    class Plan {
    public:
        std::size_t workspace_bytes() const { return workspace_bytes_; }

        /// `tensors` has an element for each problem.
        Status run(std::span<const OnlineTensors> tensors, const Workspace& workspace = {},
                   Stream stream = nullptr) const {
            if (tensors.size() != problems_.size()) {
                return Status::invalid("there are tensors for {} groups, but {} problems",
                                       static_cast<Long>(tensors.size()),
                                       static_cast<Long>(problems_.size()));
            }
            const auto item = [&](std::size_t i) {
                return detail::GemmGroupItem{
                    problems_[i], {tensors[i].first, tensors[i].second, tensors[i].output}, {}};
            };
            return Launcher::run({&kernel_, 1}, store_table_, device_,
                                 {orders_, problems_.size(), item}, {}, workspace, stream);
        }

    private:
        friend OnlineGroupedGemm;
        std::vector<GemmProblem> problems_;
        GemmOrders orders_{};
        Device device_{};
        detail::KernelRecord kernel_{};
        detail::KernelEntry store_table_{};
        std::size_t workspace_bytes_ = 0;
    };

    static Result<OnlineGroupedGemm> create(std::vector<GemmProblem> problems,
                                            const GemmOrders& orders, const std::string& input,
                                            const std::string& output) {
        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        const auto input_kind = detail::element_kind_named(input);
        if (!input_kind) return input_kind.status();
        const auto output_kind = detail::output_kind_named(output);
        if (!output_kind) return output_kind.status();
        OnlineGroupedGemm operation;
        operation.state_ =
            detail::PlanState{.device = *device,
                              .operation = {.traits = detail::gemm_traits(orders),
                                            .input = (*input_kind)->facts,
                                            .output = (*output_kind)->facts,
                                            .epilogue = detail::text_of<Identity>()}};
        const auto item = [&](std::size_t i) {
            return detail::GemmGroupItem{.problem = problems[i]};
        };
        const auto needed = Launcher::workspace_bytes({orders, problems.size(), item});
        if (!needed) return needed.status();
        operation.workspace_bytes_ = *needed;
        operation.problems_ = std::move(problems);
        operation.orders_ = orders;
        return operation;
    }

    /// The staged instances, with the cost model's favourite first.
    Solutions solutions() const {
        const detail::Task task{.state = state_};
        detail::Arithmetic staged_only = task.arithmetic(Multiply::matrix_core);
        staged_only.has_wgmma = false;
        Solutions solutions;
        std::vector<detail::Offer> offers;
        for (const Tiling& tiling : detail::offered_tilings(staged_only)) {
            const auto kernel = task.kernel_for(tiling);
            if (!kernel || would_spill(kernel->record.instance, staged_only)) continue;
            if (const auto offer = offer_of(*kernel)) {
                offers.push_back(*offer);
            } else {
                solutions.refusing.push_back({kernel->name, offer.status().message()});
            }
        }
        detail::sort_by_estimate(offers);
        for (const detail::Offer& offer : offers) solutions.taking.push_back(offer.solution());
        return solutions;
    }

    Result<Solution> solution_named(const std::string& name) const {
        const auto offer = offer_named(name);
        if (!offer) return offer.status();
        return offer->solution();
    }

    void compile_ahead(const std::vector<std::string>& solutions) const {
        std::vector<detail::KernelRequest> requests;
        for (const std::string& name : solutions) {
            const auto offer = offer_named(name);
            if (offer) requests.push_back(gemm_request(offer->kernel));
        }
        detail::OnlineKernels::shared().compile_ahead(requests, state_.device.target);
    }

    Result<Plan> plan(const std::string& solution) const {
        const auto offer = offer_named(solution);
        if (!offer) return offer.status();
        Plan plan;
        plan.problems_ = problems_;
        plan.orders_ = orders_;
        plan.device_ = state_.device;
        plan.kernel_ = offer->kernel.record;
        plan.workspace_bytes_ = workspace_bytes_;
        WAVETILE_TRY(load(gemm_request(offer->kernel), plan.kernel_.entry));
        if (workspace_bytes_ > 0) WAVETILE_TRY(load(store_table_request(), plan.store_table_));
        return plan;
    }

private:
    OnlineGroupedGemm() = default;

    Result<detail::Offer> offer_named(const std::string& name) const {
        const auto kernel = detail::Task{.state = state_}.kernel_named(name);
        if (!kernel) return kernel.status();
        if (kernel->tiling.main_loop != MainLoop::staged || kernel->tiling.swap_operands) {
            return Status::unsupported(
                "a grouped GEMM has the staged main loop, and cannot swap its operands");
        }
        return offer_of(*kernel);
    }

    Result<detail::Offer> offer_of(const detail::OfferedKernel& kernel) const {
        detail::Offer offer{.kernel = kernel,
                            .strategy = {.workspace_bytes = static_cast<Long>(workspace_bytes_)},
                            .name = kernel.name};
        const PlanOptions whole{.split = Split::none};
        for (const GemmProblem& problem : problems_) {
            const detail::MatrixViews views(problem, orders_);
            const auto call =
                detail::call_with<detail::Extras<Identity, float, float>>(views, false);
            const auto strategy = detail::choose_strategy(
                {&kernel.record, 1}, detail::PlanState::as_planned(call, whole), whole,
                state_.device);
            if (!strategy) return strategy.status();
            offer.strategy.cycles += strategy->cycles;
        }
        return offer;
    }

    detail::KernelRequest gemm_request(const detail::OfferedKernel& kernel) const {
        const detail::KernelRequest plain = detail::gemm_request({.state = state_}, kernel);
        const detail::GemmInstance& instance = kernel.record.instance;
        detail::KernelRequest request = detail::request_for(
            "staged/grouped_gemm", state_.operation.epilogue,
            "wavetile::detail::GroupedGemmKernel<" + plain.source.kernel + ", " +
                detail::spelled_extras(state_.operation) + ", " +
                detail::spelled(instance.a.order) + ", " + detail::spelled(instance.b.order) + ">",
            plain.entry);
        request.source.text.insert(0, plain.source.text);
        return request;
    }

    detail::KernelRequest store_table_request() const {
        return detail::request_for(
            "staged/grouped_gemm", state_.operation.epilogue,
            "wavetile::detail::StoreGemmGroups<" + detail::spelled_extras(state_.operation) + ">",
            {.threads = detail::store_gemm_groups_threads, .lds_bytes = 0});
    }

    Status load(const detail::KernelRequest& request, detail::KernelEntry& entry) const {
        std::vector<Compilation> log;
        const auto loaded =
            detail::OnlineKernels::shared().load(request, state_.device.target, log);
        if (loaded) entry = *loaded;
        return loaded.status();
    }

    detail::PlanState state_{};
    std::vector<GemmProblem> problems_;
    GemmOrders orders_{};
    std::size_t workspace_bytes_ = 0;
};

}  // namespace wavetile
