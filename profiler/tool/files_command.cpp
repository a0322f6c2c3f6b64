// `run` and `tune`: every problem of some files.
#include <fmt/format.h>

#include <cstdlib>
#include <span>

#include "report/figures.hpp"
#include "report/progress.hpp"
#include "report/text.hpp"
#include "tool/commands.hpp"
#include "tool/journal.hpp"
#include "tool/session.hpp"
#include "wavetile/reference/parallel.hpp"

namespace wavetile::profiler {

namespace {

/// A log's flags say how another library was run. Here each problem is verified and timed alike.
void use_common_settings(Request& request) {
    request.settings = {.warm_up = 3,
                        .iterations = 20,
                        .rotating_mebibytes = 128,
                        .choice = InstanceChoice::planned};
}

WorkloadFile read_own_share(const Options& options) {
    const auto paths = std::span(options.words).subspan(1);
    if (paths.empty()) throw Failure(options.words.front() + " needs at least one file");
    WorkloadFile all = read_workloads(paths, options.table_defaults);
    std::vector<WorkloadEntry> own;
    for (std::size_t i = 0; i < all.entries.size(); ++i) {
        if (options.shard.takes(i)) use_common_settings(own.emplace_back(all.entries[i]).request);
    }
    all.entries = std::move(own);
    if (all.other_operations > 0 && options.shard.index == 0) {
        warn(fmt::format("{} commands for operations other than convolution and GEMM are left out",
                         all.other_operations));
    }
    return all;
}

int list_problems(const WorkloadFile& file) {
    Long occurrences = 0;
    for (const WorkloadEntry& entry : file.entries) {
        fmt::print("{}: {} x {}\n", printable_text(entry.origin), entry.count,
                   describe(entry.request.workload));
        occurrences += entry.count;
    }
    fmt::print("{} problems, which occur {} times\n", file.entries.size(), occurrences);
    static_cast<void>(std::fflush(stdout));
    for (const ReadError& error : file.errors) fmt::print(stderr, "{}\n", error.text());
    return file.errors.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

/// One `run` or `tune`, from the first problem to the reports.
class FileRun {
public:
    FileRun(const Options& options, const WorkloadFile& file)
        : options_(options), file_(file), session_(options), journal_(identity()) {}

    int run() {
        for (const ReadError& error : file_.errors) session_.add_bad_input(error.text());
        fmt::print("device: {}\n", session_.device().name);
        if (options_.lists_instances) return list_solutions();
        if (options_.starts_afresh) journal_.remove();
        {
            Progress progress(file_.entries.size());
            progress.show(0, "compiling");
            if (!tunes() && !options_.sweeps) compile_chosen_solutions();
            for (std::size_t i = 0; i < file_.entries.size(); ++i) {
                progress.show(i, describe(file_.entries[i].request.workload));
                run_entry(file_.entries[i]);
            }
        }
        print_summary();
        const int status = session_.finish();
        journal_.remove();
        return status;
    }

private:
    bool tunes() const { return options_.command == Command::tune; }

    /// All that decides what is measured. Only a run with the same identity is resumed.
    std::string identity() const {
        std::string text = fmt::format("{} {} {} {} {} {}", options_.words.front(),
                                       tune::device_key(session_.device()), options_.sweeps,
                                       options_.ignores_stored, options_.instance.value_or(""),
                                       session_.results_files().front().string());
        for (const WorkloadEntry& entry : file_.entries) {
            text += '\n' + describe(entry.request.workload);
        }
        return text;
    }

    int list_solutions() const {
        for (const WorkloadEntry& entry : file_.entries) session_.print_solutions(entry.request);
        return session_.exit_status();
    }

    /// Compiles for all problems side by side, since one has too few kernels to keep the cores
    /// busy.
    void compile_chosen_solutions() const {
        // So high that even two problems are worth a thread each.
        constexpr Long cost_of_a_problem = Long{1} << 30;
        reference::detail::Chunks(std::ssize(file_.entries), cost_of_a_problem)
            .for_each([&](const auto& chunk) {
                for (Long i = chunk.begin; i < chunk.end; ++i) {
                    try {
                        options_.shard.select_gpu();
                        const Measurer measurer = session_.measurer_for(file_.entries[i].request);
                        measurer.compile(measurer.chosen_solution(!options_.ignores_stored).name);
                    } catch (const Failure&) {
                        // The failure comes again when the problem is run, and is reported then.
                        continue;
                    }
                }
            });
    }

    ProblemReport measure(const Request& request) {
        Measurer measurer = session_.measurer_for(request);
        // `--check` and `--stats` need the kernels to run, so no earlier result will do.
        const bool is_fresh = options_.starts_afresh || options_.inspection.any();
        if (const auto earlier =
                is_fresh ? std::nullopt : journal_.find(describe(request.workload))) {
            return measurer.recalled(earlier->entry, earlier->origin);
        }
        ProblemReport report;
        if (tunes()) {
            const auto stored = is_fresh ? std::nullopt : measurer.stored_result();
            if (stored && stored->is_complete) {
                return measurer.recalled(*stored, ProblemReport::Origin::stored);
            }
            report = measurer.search(options_.seconds_a_problem);
        } else if (options_.sweeps) {
            report = measurer.sweep([](const Measurement&) {});
        } else {
            const auto [solution, origin] = measurer.chosen_solution(!options_.ignores_stored);
            report = measurer.measure_one(solution, origin);
        }
        journal_.add(report);
        return report;
    }

    void run_entry(const WorkloadEntry& entry) {
        const std::string title = entry.origin + ": " + describe(entry.request.workload);
        ProblemReport report;
        try {
            report = measure(entry.request);
        } catch (const Failure& failure) {
            report = {.problem = describe(entry.request.workload),
                      .measurements = {
                          {.outcome = Measurement::Outcome::failed, .reason = failure.what()}}};
        }
        report.source = entry.origin;
        report.count = entry.count;
        for (const Measurement& measurement : report.measurements) {
            if (!measurement.is_fault()) continue;
            const std::string& name = measurement.solution;
            session_.add_fault(fmt::format("{}: {}{}{}", title, name, name.empty() ? "" : ": ",
                                           measurement.reason));
        }
        if (const Measurement* best = best_of(report)) print_result(title, report, *best);
        session_.add(std::move(report));
    }

    std::string time_text(double milliseconds) const {
        return rounded_text(milliseconds) +
               (session_.device().is_emulated ? " ms (emulated)" : " ms");
    }

    void print_result(const std::string& title, const ProblemReport& report,
                      const Measurement& best) const {
        const Figures figures = figures_of(report, best);
        fmt::print("{}\n    {}, {} TFlop/s, {} GB/s, {}, {}: {}{}\n", printable_text(title),
                   time_text(best.milliseconds), rounded_text(figures.teraflops_per_second),
                   rounded_text(figures.gigabytes_per_second), name_of(best.outcome),
                   name_of(report.origin), best.solution,
                   best.reason.empty() ? "" : " (" + best.reason + ')');
        static_cast<void>(std::fflush(stdout));
    }

    void print_summary() const {
        const Report& report = session_.report();
        const auto verified = std::ranges::count_if(
            report.problems, [](const ProblemReport& problem) { return problem.best.has_value(); });
        fmt::print("{} of {} problems verified; with their repeats they take {}\n", verified,
                   file_.entries.size(), time_text(total_milliseconds(report)));
        if (!tunes() && !options_.sweeps) return;
        fmt::print(
            "The results are in {}{}\n", printable_text(session_.results_files().front().string()),
            options_.shard.count > 1 ? "; when all shards are done, join them with merge" : "");
    }

    const Options& options_;
    const WorkloadFile& file_;
    Session session_;
    Journal journal_;
};

}  // namespace

int files_command(const Options& options) {
    const WorkloadFile file = read_own_share(options);
    return options.is_dry_run ? list_problems(file) : FileRun(options, file).run();
}

}  // namespace wavetile::profiler
