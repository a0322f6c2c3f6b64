#include "tool/session.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <string_view>

#include "host/command_line.hpp"
#include "host/parsed_number.hpp"
#include "host/same_file.hpp"
#include "report/output_file.hpp"
#include "report/text.hpp"

namespace wavetile::profiler {

namespace {

Device device_for(const Options& options) {
    options.shard.select_gpu();
    return select_device(options.target);
}

struct ReportFile {
    std::filesystem::path path;
    void (*write)(const Report&, const std::filesystem::path&);
};

std::vector<ReportFile> requested_reports(const Options& options) {
    std::vector<ReportFile> files{{options.csv_file, write_csv},
                                  {options.json_file, write_json},
                                  {options.html_file, write_html}};
    std::erase_if(files, [](const ReportFile& file) { return file.path.empty(); });
    return files;
}

void check_reports(const Options& options) {
    struct Kept {
        const char* role;
        std::filesystem::path path;
    };
    std::vector<Kept> kept{{"the tuning results in ", results_path(options)}};
    for (const std::string& word : options.words) {
        std::error_code ignored;
        if (std::filesystem::is_regular_file(word, ignored)) kept.push_back({"the input ", word});
    }
    for (const ReportFile& report : requested_reports(options)) {
        for (const auto& [role, path] : kept) {
            if (is_same_file(report.path, path)) {
                throw Failure("a report would overwrite " + (role + path.string()));
            }
        }
        check_writable(options.shard.own_file(report.path));
        if (!is_stream(report.path)) kept.push_back({"another report in ", report.path});
    }
}

/// From the makers' data sheets, for dense matrices. Other devices' plots have no roofs.
void add_peaks(Report& report) {
    struct Peaks {
        std::string_view name;
        double terabytes_per_second;
        double f16_teraflops;
        double bf16_teraflops;
        double f32_teraflops;
    };
    for (const Peaks& peaks :
         {Peaks{"H100 80GB HBM3", 3.35, 989, 989, 67}, Peaks{"NVIDIA H200", 4.8, 989, 989, 67},
          Peaks{"MI100", 1.23, 184.6, 92.3, 46.1}, Peaks{"MI210", 1.64, 181, 181, 45.3},
          Peaks{"MI300X", 5.3, 1307, 1307, 163.4}}) {
        if (!std::string_view(report.device).ends_with(peaks.name)) continue;
        report.peak_bytes_per_second = peaks.terabytes_per_second * 1e12;
        report.peak_flops_per_second = {{"f16", peaks.f16_teraflops * 1e12},
                                        {"bf16", peaks.bf16_teraflops * 1e12},
                                        {"f32", peaks.f32_teraflops * 1e12}};
    }
}

}  // namespace

std::filesystem::path results_path(const Options& options) {
    return options.results_file.empty() ? tune::default_results_path() : options.results_file;
}

Session::Session(const Options& options)
    : options_(options),
      device_(device_for(options)),
      results_{options.shard.own_file(results_path(options)), results_path(options)},
      report_{.device = device_.name,
              .is_emulated = device_.is_emulated,
              .command = options.command_line} {
    if (results_.front() == results_.back()) results_.pop_back();
    add_peaks(report_);
    check_reports(options);
}

Measurer Session::measurer_for(Request request) const {
    if (options_.instance) {
        RunSettings& settings = request.settings;
        const auto index = parsed_number<Long>(*options_.instance);
        settings.choice = index ? InstanceChoice::by_index : InstanceChoice::by_name;
        settings.instance_index = index.value_or(0);
        settings.instance_name = *options_.instance;
    }
    return {std::move(request), device_, results_, options_.inspection};
}

void Session::add(ProblemReport problem) {
    has_failure_ |= !problem.best || problem.fault_count() > 0;
    report_.problems.push_back(std::move(problem));
}

void Session::add_fault(const std::string& error) {
    static_cast<void>(std::fflush(stdout));
    fmt::print(stderr, "{}\n", printable_text(error));
    has_failure_ = true;
}

void Session::add_bad_input(const std::string& error) {
    add_fault(error);
    report_.errors.push_back(error);
}

int Session::exit_status() const { return has_failure_ ? EXIT_FAILURE : EXIT_SUCCESS; }

int Session::finish() const {
    static_cast<void>(std::fflush(stdout));
    for (const ReportFile& file : requested_reports(options_)) {
        file.write(report_, options_.shard.own_file(file.path));
    }
    return exit_status();
}

void Session::print_solutions(const Request& request) const {
    fmt::print("{}\n", describe(request.workload));
    const Solutions solutions = measurer_for(request).solutions();
    for (std::size_t i = 0; i < solutions.taking.size(); ++i) {
        const Solution& solution = solutions.taking[i];
        fmt::print("{:3}  {}{}\n", i, solution.name,
                   solution.workspace_bytes > 0
                       ? fmt::format(", workspace {} bytes", solution.workspace_bytes)
                       : "");
    }
    for (const Refusal& refusal : solutions.refusing) {
        fmt::print("  -  {} refuses: {}\n", refusal.instance, refusal.reason);
    }
}

}  // namespace wavetile::profiler
