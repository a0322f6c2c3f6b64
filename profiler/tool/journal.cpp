#include "tool/journal.hpp"

#include <fmt/format.h>

#include <functional>
#include <utility>

#include "host/failure.hpp"
#include "report/figures.hpp"
#include "wavetile/core/version.hpp"

namespace wavetile::profiler {

namespace {

std::filesystem::path journal_path(const std::string& identity) {
    const std::filesystem::path directory = cache_directory();
    if (directory.empty()) return {};
    return directory / "unfinished" /
           fmt::format("{:016x}.jsonl", std::hash<std::string>{}(WAVETILE_VERSION + identity));
}

}  // namespace

Journal::Journal(const std::string& identity) : file_(journal_path(identity)) {}

std::optional<Journal::Record> Journal::find(const std::string& problem) {
    using enum ProblemReport::Origin;
    for (const ProblemReport::Origin origin : {measured, stored, guessed, named}) {
        if (const auto entry = file_.find(name_of(origin), problem)) return Record{*entry, origin};
    }
    return std::nullopt;
}

void Journal::add(const ProblemReport& problem) {
    const Measurement* best = best_of(problem);
    if (best == nullptr || best->outcome != Measurement::Outcome::verified) return;
    // Only the best is recorded, so a resumed run would forget the faults.
    if (problem.fault_count() > 0) return;
    const Status saved = file_.save({.device = name_of(problem.origin),
                                     .problem = problem.problem,
                                     .solution = best->solution,
                                     .milliseconds = best->milliseconds});
    if (!saved && !std::exchange(has_warned_, true)) {
        warn("this run cannot be resumed: " + saved.message());
    }
}

void Journal::remove() {
    std::error_code ignored;
    std::filesystem::remove(file_.path(), ignored);
}

}  // namespace wavetile::profiler
