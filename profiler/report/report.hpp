// What a run of the profiler found, and the files that show it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wavetile/core/traits.hpp"

namespace wavetile::profiler {

struct Measurement {
    /// A solution is `dropped` when it is too slow to be worth timing to the end.
    enum class Outcome { verified, unverified, wrong, refused, dropped, failed };

    std::string solution{};
    Outcome outcome = Outcome::unverified;
    std::string reason{};
    double milliseconds = 0;  ///< 0 if it was not timed.
    std::size_t workspace_bytes = 0;

    bool is_fault() const { return outcome == Outcome::wrong || outcome == Outcome::failed; }
};

struct ProblemReport {
    /// How the best solution was chosen.
    enum class Origin { measured, stored, guessed, named };

    std::string problem{};
    std::string source{};  ///< "file:line"
    Long count = 1;        ///< How often the problem occurred.
    std::string type{};    ///< The element type of its inputs.
    double flops = 0;
    double bytes = 0;
    std::vector<Measurement> measurements{};
    std::optional<std::size_t> best{};  ///< An index into `measurements`.
    Origin origin = Origin::measured;
    std::string instantiation{};  ///< The C++ that names the best solution.

    Long fault_count() const { return std::ranges::count_if(measurements, &Measurement::is_fault); }
};

/// Any text in it may hold any bytes.
struct Report {
    std::string device{};
    bool is_emulated = false;
    std::string command{};
    std::optional<double> peak_bytes_per_second{};
    std::map<std::string, double> peak_flops_per_second{};  ///< By `ProblemReport::type`.
    std::vector<ProblemReport> problems{};
    std::vector<std::string> errors{};  ///< About lines of input that were not understood.
};

const char* name_of(Measurement::Outcome outcome);
const char* name_of(ProblemReport::Origin origin);

// Each throws a `Failure` that names the file and the cause, and then leaves an earlier file of
// that name as it was.
void write_csv(const Report& report, const std::filesystem::path& path);
void write_json(const Report& report, const std::filesystem::path& path);
void write_html(const Report& report, const std::filesystem::path& path);

/// Throws now what writing to `path` would throw after a long run. It changes no file.
void check_writable(const std::filesystem::path& path);

}  // namespace wavetile::profiler
