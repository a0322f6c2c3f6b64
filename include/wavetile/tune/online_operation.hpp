// A GEMM or a convolution whose types, layouts and epilogue are values. All of its kernels are
// compiled while the program runs, so a file that uses it needs no GPU compiler.
#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wavetile/op/conv_traits.hpp"
#include "wavetile/op/conv_views.hpp"
#include "wavetile/op/matrix_views.hpp"
#include "wavetile/problem/conv_validation.hpp"
#include "wavetile/tune/advisor.hpp"
#include "wavetile/tune/online_epilogue.hpp"

namespace wavetile {

/// What an operation's template arguments would say. Types go by their names, such as "f16".
struct OnlineTypes {
    std::string input;
    std::string output;
    OnlineEpilogue epilogue{};
    Multiply multiply = Multiply::matrix_core;
};

/// The three tensors are in the order in which the typed operation takes them.
struct OnlineTensors {
    const void* first;
    const void* second;
    void* output;
    Array<OnlineInput, max_epilogue_inputs> inputs{};
    /// The bytes of the epilogue's members.
    std::span<const std::byte> state{};
};

namespace detail {

/// What an online operation and its plans share.
struct OnlineProblem {
    std::shared_ptr<const Contraction> views{};
    Call call{};
    OperationRecord operation;
    OnlineTypes types;
    /// The caller's first tensor is the second operand, as in the weight gradient.
    bool exchanges_operands = false;
};

}  // namespace detail

class OnlinePlan : public detail::PlanBase<OnlinePlan> {
public:
    const std::vector<Compilation>& compilations() const { return compilations_; }

    /// Only launches. Pointers must be as aligned as `PlanOptions::alignment` said.
    Status run(const OnlineTensors& tensors, const Workspace& workspace = {},
               Stream stream = nullptr) const {
        const OnlineEpilogue& epilogue = problem_->types.epilogue;
        if (std::ssize(tensors.state) != epilogue.state_bytes) {
            return Status::invalid("state has {} bytes, but the epilogue has {}",
                                   static_cast<Long>(tensors.state.size()), epilogue.state_bytes);
        }
        Array<Byte, detail::max_companions * sizeof(detail::Companion) + detail::most_state_bytes>
            extras{};
        if (!tensors.state.empty()) {
            std::memcpy(&extras[detail::state_offset(problem_->call.companion_count())],
                        tensors.state.data(), tensors.state.size());
        }
        detail::Call bound = call();
        bound.extras = extras.begin();
        bound.state = tensors.state.data();
        bound.state_bytes = epilogue.state_bytes;
        bound.tensors[problem_->exchanges_operands ? 1 : 0].data = tensors.first;
        bound.tensors[problem_->exchanges_operands ? 0 : 1].data = tensors.second;
        bound.tensors[detail::result].data = tensors.output;
        for (int i = 0; i < bound.input_count; ++i) {
            bound.inputs[i] = tensors.inputs[i].source;
            const NumberFacts wanted = (*detail::element_kind_named(epilogue.inputs[i]))->facts;
            if (bound.inputs[i].element_bytes != wanted.bytes) {
                return Status::invalid(
                    "inputs[{}] has elements of {} bytes, but the epilogue reads {}", i,
                    bound.inputs[i].element_bytes, wanted.name);
            }
        }
        return state_.run(bound, workspace, stream);
    }

    /// Does now what the first `run` with inputs like these would allocate for. The pointers are
    /// not used.
    void prepare(const OnlineTensors& tensors) const {
        detail::Call bound = call();
        for (int i = 0; i < bound.input_count; ++i) bound.inputs[i] = tensors.inputs[i].source;
        if (state_.strategy.options.alignment < widest_access_bytes) return;
        state_.latest_launches->for_call(state_.strategy, state_.helpers, bound, state_.device);
    }

private:
    friend class OnlineOperation;
    friend detail::PlanBase<OnlinePlan>;
    OnlinePlan(detail::PlanState state, std::shared_ptr<const detail::OnlineProblem> problem,
               std::vector<Compilation> compilations)
        : PlanBase(std::move(state)),
          problem_(std::move(problem)),
          compilations_(std::move(compilations)) {}
    detail::Call call() const { return problem_->call; }

    std::shared_ptr<const detail::OnlineProblem> problem_;
    std::vector<Compilation> compilations_;
};

/// It is bound to its problem. Each member works on the device that is current when it is called.
class OnlineOperation {
public:
    template <int rank>
    static Result<OnlineOperation> convolution(const ConvProblem<rank>& problem,
                                               ConvDirection direction, ChannelOrder order,
                                               const OnlineTypes& types) {
        using enum ConvDirection;
        WAVETILE_TRY(validate(problem, direction));
        const detail::OnlineProblem described{
            .operation = {.problem = detail::key_of(problem, direction, order),
                          .traits = detail::conv_traits(direction, order, max(rank, 2))},
            .types = types,
            .exchanges_operands = direction == backward_weight};
        if (direction == forward) {
            return make(described, detail::ConvViews<forward>(problem, order));
        }
        if (direction == backward_data) {
            return make(described, detail::ConvViews<backward_data>(problem, order));
        }
        return make(described, detail::ConvViews<backward_weight>(problem, order));
    }

    static Result<OnlineOperation> gemm(const GemmProblem& problem, const GemmOrders& orders,
                                        const OnlineTypes& types) {
        WAVETILE_TRY(validate(problem, orders));
        return make({.operation = {.problem = detail::key_of(problem, orders),
                                   .traits = detail::gemm_traits(orders)},
                     .types = types},
                    detail::MatrixViews(problem, orders));
    }

    /// With no stored result, the cost model picks among all solutions.
    Result<OnlinePlan> plan(const PlanOptions& options = {}) const {
        const auto task = task_for(options);
        if (!task) return task.status();
        detail::Advisor advisor(*task, options);
        auto state = advisor.choose();
        if (!state) return state.status();
        return OnlinePlan(*std::move(state), problem_, advisor.compilations());
    }

    /// As the free functions of these names.
    Result<Solutions> solutions(const PlanOptions& options = {}) const {
        const auto task = task_for(options);
        if (!task) return task.status();
        return detail::solutions_of(*task, options);
    }
    Result<TuneResult> find_fastest(const TuneOptions& options = {}) const {
        const auto task = task_for({.alignment = options.alignment});
        if (!task) return task.status();
        return detail::Tuner(*task, options).run();
    }

    /// Describes a solution, on the list or not, or says why it cannot take the problem.
    Result<Solution> solution_named(const std::string& name,
                                    const PlanOptions& options = {}) const {
        const auto task = task_for(options);
        if (!task) return task.status();
        const auto offer = detail::Offer::named(*task, name, options);
        if (!offer) return offer.status();
        return offer->solution();
    }

    /// The results file's solution, if it has one that takes the problem with these options. It
    /// compiles nothing.
    std::optional<Solution> stored_solution(const PlanOptions& options = {}) const {
        const auto task = task_for(options);
        if (!task) return std::nullopt;
        for (const detail::StoredResult& stored : detail::stored_results_for(*task, options)) {
            const auto offer = detail::Offer::named(*task, stored.entry.solution, options);
            if (offer) return offer->solution();
        }
        return std::nullopt;
    }

    /// Compiles these solutions on all cores, so that planning them is quick. One that fails to
    /// compile is reported when it is planned.
    Status compile_ahead(const std::vector<std::string>& solutions,
                         const PlanOptions& options = {}) const {
        const auto task = task_for(options);
        if (!task) return task.status();
        std::vector<detail::KernelRequest> requests;
        for (const std::string& name : solutions) {
            const auto offer = detail::Offer::named(*task, name, options);
            if (offer) detail::append_requests(*task, offer->kernel, offer->strategy, requests);
        }
        detail::OnlineKernels::shared().compile_ahead(requests, task->state.device.target);
        return {};
    }

    /// Compiles all that `find_fastest` would with these options, however long that takes. It
    /// launches nothing.
    Status compile_for_search(const TuneOptions& options = {}) const {
        const auto task = task_for({.alignment = options.alignment});
        if (!task) return task.status();
        return detail::Tuner(*task, options).only_compile();
    }

    /// The `device` and `problem` of its entry in a results file, from a search that is given all
    /// of the epilogue's inputs.
    Result<tune::Entry> results_key() const {
        const auto task = task_for({});
        if (!task) return task.status();
        return tune::Entry{.device = tune::device_key(task->state.device),
                           .problem = detail::problem_key(*task, {}, task->call.input_count)};
    }

private:
    explicit OnlineOperation(detail::OnlineProblem problem)
        : problem_(std::make_shared<const detail::OnlineProblem>(std::move(problem))) {}

    template <class Views>
    static Result<OnlineOperation> make(detail::OnlineProblem problem, const Views& given) {
        const auto input = detail::element_kind_named(problem.types.input);
        if (!input) return input.status();
        const auto output = detail::output_kind_named(problem.types.output);
        if (!output) return output.status();
        const OnlineEpilogue& epilogue = problem.types.epilogue;
        const auto text = detail::checked_text_of(epilogue, **input, **output);
        if (!text) return text.status();
        problem.operation.input = (*input)->facts;
        problem.operation.output = (*output)->facts;
        problem.operation.epilogue = *text;

        const auto views = std::make_shared<const Views>(given);
        problem.views = views;
        const detail::Call call{.contraction = views.get(),
                                .tensors = views->tensors(),
                                .names = views->names,
                                .is_swapped = false,
                                .input_count = static_cast<int>(epilogue.inputs.size()),
                                .wants_where = epilogue.wants_where};
        problem.call = call;
        problem.call.extras_bytes =
            detail::state_offset(call.companion_count()) + epilogue.state_bytes;
        return OnlineOperation(std::move(problem));
    }

    Result<detail::Task> task_for(const PlanOptions& options) const {
        WAVETILE_TRY(detail::check_options(options));
        const auto device = detail::backend::current_device();
        if (!device) return device.status();
        return detail::Task{.state = {.device = *device, .operation = problem_->operation},
                            .call = detail::PlanState::as_planned(problem_->call, options),
                            .multiply = problem_->types.multiply};
    }

    std::shared_ptr<const detail::OnlineProblem> problem_;
};

}  // namespace wavetile
