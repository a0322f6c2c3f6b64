// Compiles, tunes and plans the online operations.
#include "benchmark/our_side.hpp"

#include <optional>
#include <set>
#include <utility>

#include "benchmark/threads.hpp"
#include "host/tensors.hpp"
#include "wavetile/tune.hpp"

namespace wavetile::profiler {

namespace {

/// It has no members, so it needs no state; the library's `Chain` has one for each stage.
OnlineEpilogue fused_epilogue(const std::string& type) {
    return {.type = "BiasResidualRelu",
            .source = R"(
struct BiasResidualRelu {
    using Inputs = wavetile::Inputs<wavetile::SameAsOutput, wavetile::SameAsOutput>;
    WAVETILE_DEVICE auto operator()(auto sum, auto bias, auto residual) const {
        return wavetile::Relu{}(sum + bias + residual);
    }
};)",
            .inputs = {type, type}};
}

constexpr InputStrides bias_strides{.column = 1};

Result<OnlineOperation> online_operation(const Problem& problem) {
    const ElementTypes& names = problem.types();
    const OnlineTypes types{
        .input = names.input,
        .output = names.output,
        .epilogue = problem.is_fused ? fused_epilogue(names.output) : OnlineEpilogue{}};
    if (const GemmWorkload* gemm = problem.gemm()) {
        return OnlineOperation::gemm(gemm->problem, gemm->orders(), types);
    }
    const ConvWorkload& conv = *problem.conv();
    const auto make = [&](const auto& sizes) {
        return OnlineOperation::convolution(sizes, conv.direction, conv.order, types);
    };
    return std::visit(make, conv.problem);
}

int output_bytes(const Problem& problem) {
    return element_type_named(problem.types().output).facts.bytes;
}

TuneOptions search_options(const Problem& problem) {
    // The race runs with warm caches, so the search does too.
    TuneOptions options{.rotating_bytes = 0};
    if (problem.is_fused) {
        options.inputs = {OnlineInput::of_layout(output_bytes(problem), bias_strides),
                          OnlineInput::of_layout(output_bytes(problem), std::nullopt)};
    }
    return options;
}

OurPlan our_plan(const Problem& problem, const OnlinePlan& plan, const char* chosen_by) {
    const int bytes = output_bytes(problem);
    return {.solution = plan.solution(),
            .chosen_by = chosen_by,
            .launches = plan.launches().size(),
            .workspace_bytes = plan.workspace_bytes(),
            .run = [plan, bytes](const ProblemTensors& given, Workspace workspace, Stream stream) {
                OnlineTensors tensors{.first = given.first.device,
                                      .second = given.second.device,
                                      .output = given.output};
                if (given.bias.device != nullptr) {
                    tensors.inputs = {
                        OnlineInput::of_bytes(given.bias.device, bytes, bias_strides),
                        OnlineInput::of_bytes(given.residual.device, bytes, std::nullopt)};
                }
                return plan.run(tensors, workspace, stream);
            }};
}

OurPlan typed_plan(const Problem& problem) {
    const AnyPlan plan =
        checked(problem.plan_typed(std::get<ConvProblem<2>>(problem.conv()->problem)));
    std::string names;
    for (const LaunchSummary& launch : plan.launches) {
        names += (names.empty() ? "" : " + ") + launch.instance;
    }
    return {.solution = names,
            .chosen_by = "estimate",
            .launches = plan.launches.size(),
            .workspace_bytes = plan.workspace_bytes,
            .run = [plan](const ProblemTensors& tensors, Workspace workspace, Stream stream) {
                return plan.run({.first = tensors.first.device,
                                 .second = tensors.second.device,
                                 .output = tensors.output},
                                workspace, stream);
            }};
}

std::optional<OnlinePlan> stored_plan(const OnlineOperation& operation,
                                      const BenchmarkOptions& options) {
    if (!options.uses_stored_results) return std::nullopt;
    // Planning would settle for the result of the same problem with no epilogue.
    const auto key = operation.results_key();
    if (options.tunes && !(key && tune::results_in().find(key->device, key->problem))) {
        return std::nullopt;
    }
    const auto plan = operation.plan();
    if (!plan || plan->chosen_by() != ChosenBy::stored_result) return std::nullopt;
    return *plan;
}

const char* outcome_name(TuningTrial::Outcome outcome) {
    switch (outcome) {
        case TuningTrial::Outcome::won: return "won";
        case TuningTrial::Outcome::timed: return "timed";
        case TuningTrial::Outcome::dropped: return "dropped";
        case TuningTrial::Outcome::wrong: return "wrong";
        case TuningTrial::Outcome::failed: return "failed";
        default: return "out_of_time";
    }
}

struct CompileJob {
    const Problem* problem;
    OnlineOperation operation;
    std::vector<std::string> solutions{};
};

/// Plans a problem, which compiles its choices. If it needs tuning, gives all that could win.
std::optional<CompileJob> plan_ahead(const Problem& problem, const BenchmarkOptions& options) {
    if (problem.plan_typed != nullptr) return std::nullopt;
    const auto operation = online_operation(problem);
    if (!operation) return std::nullopt;
    static_cast<void>(operation->plan({.uses_stored_result = false}));
    if (stored_plan(*operation, options) || !options.tunes) return std::nullopt;

    const auto solutions = operation->solutions();
    if (!solutions) return std::nullopt;
    CompileJob job{.problem = &problem, .operation = *operation};
    for (const Solution& solution : solutions->taking) job.solutions.push_back(solution.name);
    return job;
}

void run_compile_jobs(const std::vector<CompileJob>& jobs) {
    run_jobs(jobs.size(), host_cores(), [&](std::size_t i, int /*thread*/) {
        static_cast<void>(jobs[i].operation.compile_ahead(jobs[i].solutions));
    });
}

/// Problems share most kernels, and a thread that wants one which another is compiling only waits.
std::vector<CompileJob> one_job_for_each_instance(const std::vector<CompileJob>& jobs) {
    std::vector<CompileJob> distinct;
    std::set<std::pair<bool, std::string>> seen;
    for (const CompileJob& job : jobs) {
        for (const std::string& solution : job.solutions) {
            // A solution's name starts with its instance's, which a `+` ends.
            const std::string instance = solution.substr(0, solution.find('+'));
            if (!seen.emplace(job.problem->is_fused, instance).second) continue;
            distinct.push_back(
                {.problem = job.problem, .operation = job.operation, .solutions = {solution}});
        }
    }
    return distinct;
}

}  // namespace

void compile_for(const std::vector<Problem>& problems, const BenchmarkOptions& options) {
    std::vector<std::optional<CompileJob>> needs(problems.size());
    // More threads than cores, since many of them wait for the same kernel.
    run_jobs(problems.size(), 4 * host_cores(),
             [&](std::size_t i, int /*thread*/) { needs[i] = plan_ahead(problems[i], options); });
    std::vector<CompileJob> jobs;
    for (const auto& need : needs) {
        if (need) jobs.push_back(*need);
    }
    run_compile_jobs(one_job_for_each_instance(jobs));
    // What is left are the helper kernels that only some problems and splits need,
    run_compile_jobs(jobs);
    // and those with which a search stands in for an epilogue.
    for (const CompileJob& job : jobs) {
        static_cast<void>(job.operation.compile_for_search(search_options(*job.problem)));
    }
}

OurPlan untuned_plan(const Problem& problem) {
    if (problem.plan_typed != nullptr) return typed_plan(problem);
    const OnlineOperation operation = checked(online_operation(problem));
    return our_plan(problem, checked(operation.plan({.uses_stored_result = false})), "estimate");
}

OurPlan tuned_plan(const Problem& problem, const BenchmarkOptions& options,
                   std::vector<TrialRecord>& trials) {
    if (problem.plan_typed != nullptr) return typed_plan(problem);
    const OnlineOperation operation = checked(online_operation(problem));
    if (const auto plan = stored_plan(operation, options)) {
        return our_plan(problem, *plan, "stored");
    }
    if (!options.tunes) return untuned_plan(problem);

    const TuneResult result = checked(operation.find_fastest(search_options(problem)));
    const std::string key = checked(operation.results_key()).problem;
    for (const TuningTrial& trial : result.trials) {
        trials.push_back({.key = key,
                          .solution = trial.solution,
                          .outcome = outcome_name(trial.outcome),
                          .milliseconds = trial.milliseconds,
                          .reason = trial.reason});
    }
    return our_plan(problem, checked(operation.plan({.solution = result.best.solution.c_str()})),
                    "tuning");
}

}  // namespace wavetile::profiler
