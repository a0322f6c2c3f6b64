// One problem, given as ckProfiler, MIOpenDriver or a BLAS benchmark would take it.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "report/progress.hpp"
#include "tool/commands.hpp"
#include "tool/dialects.hpp"
#include "tool/session.hpp"
#include "workload/command.hpp"

namespace wavetile::profiler {

namespace {

ProblemReport answer_request(const Request& request, const Options& options,
                             const Session& session) {
    Measurer measurer = session.measurer_for(request);
    const DialectPrinter printer(request, session.device());
    const Solutions all = measurer.solutions();
    ProblemReport report;
    if (!options.instance && request.settings.choice == InstanceChoice::sweep) {
        printer.print_start(all.taking.size() + all.refusing.size());
        Progress progress(all.taking.size());
        std::size_t done = 0;
        progress.show(done, "compiling");
        report = measurer.sweep([&](const Measurement& measurement) {
            printer.print_measurement(measurement);
            if (++done < all.taking.size()) progress.show(done, all.taking[done].name);
        });
    } else {
        const auto [solution, origin] = measurer.chosen_solution(/*uses_stored=*/true);
        printer.print_start(1);
        report = measurer.measure_one(solution, origin);
        printer.print_measurement(report.measurements.front());
    }
    if (report.best) {
        const auto position = std::ranges::find(
            all.taking, report.measurements[*report.best].solution, &Solution::name);
        printer.print_best(report, position - all.taking.begin(), measurer.verdict());
    }
    report.source = "the command line";
    return report;
}

}  // namespace

int sweep_command(const Options& options) {
    const std::vector<Request> requests = parse_command(options.words);
    if (options.is_dry_run) {
        for (const Request& request : requests) fmt::print("{}\n", describe(request.workload));
        return EXIT_SUCCESS;
    }
    Session session(options);
    if (options.lists_instances) {
        for (const Request& request : requests) session.print_solutions(request);
        return EXIT_SUCCESS;
    }
    for (const Request& request : requests) session.add(answer_request(request, options, session));
    return session.finish();
}

}  // namespace wavetile::profiler
