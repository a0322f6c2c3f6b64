// The report for other programs. A number that is missing or not finite is null.
#include <nlohmann/json.hpp>
#include <string>

#include "report/figures.hpp"
#include "report/output_file.hpp"
#include "report/report.hpp"

namespace wavetile::profiler {
namespace {

using Json = nlohmann::ordered_json;

Json solution_json(const ProblemReport& problem, const Measurement& measurement) {
    const Figures figures = figures_of(problem, measurement);
    Json json;
    json["solution"] = measurement.solution;
    json["outcome"] = name_of(measurement.outcome);
    json["reason"] = measurement.reason;
    json["milliseconds"] = figures.milliseconds;
    json["teraflops_per_second"] = figures.teraflops_per_second;
    json["gigabytes_per_second"] = figures.gigabytes_per_second;
    json["workspace_bytes"] = measurement.workspace_bytes;
    return json;
}

Json best_json(const ProblemReport& problem) {
    const Measurement* const best = best_of(problem);
    if (best == nullptr) return nullptr;
    Json json = solution_json(problem, *best);
    json["origin"] = name_of(problem.origin);
    json["instantiation"] = problem.instantiation;
    return json;
}

Json problem_json(const ProblemReport& problem) {
    Json json;
    json["problem"] = problem.problem;
    json["source"] = problem.source;
    json["count"] = problem.count;
    json["type"] = problem.type;
    json["flops"] = problem.flops;
    json["bytes"] = problem.bytes;
    json["best"] = best_json(problem);
    json["solutions"] = Json::array();
    for (const Measurement& measurement : problem.measurements) {
        json["solutions"].push_back(solution_json(problem, measurement));
    }
    return json;
}

}  // namespace

void write_json(const Report& report, const std::filesystem::path& path) {
    Json json;
    json["wavetile_report"] = 1;
    json["device"] = report.device;
    json["emulated"] = report.is_emulated;
    json["command"] = report.command;
    json["peak_bytes_per_second"] =
        report.peak_bytes_per_second ? Json(*report.peak_bytes_per_second) : Json();
    json["peak_flops_per_second"] = report.peak_flops_per_second;
    json["total_milliseconds"] = total_milliseconds(report);
    json["errors"] = report.errors;
    json["problems"] = Json::array();
    for (const ProblemReport& problem : report.problems) {
        json["problems"].push_back(problem_json(problem));
    }
    // ASCII, so that no character in it can act on a terminal.
    write_output_file(
        path, json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n');
}

}  // namespace wavetile::profiler
