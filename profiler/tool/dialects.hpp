// One problem's output, in the words of the program whose command line asked for it. Scripts parse
// these lines, some by counting words.
#pragma once

#include "report/report.hpp"
#include "wavetile/reference/verdict.hpp"
#include "wavetile/runtime/description.hpp"
#include "workload/request.hpp"

namespace wavetile::profiler {

class DialectPrinter {
public:
    DialectPrinter(const Request& request, const Device& device)
        : request_(request), device_(device) {}

    void print_start(std::size_t instances) const;
    void print_measurement(const Measurement& measurement) const;
    /// `index` is the best solution's position in the list. `verdict` is on that solution.
    void print_best(const ProblemReport& report, std::size_t index,
                    const reference::Verdict& verdict) const;

private:
    /// Whether the command line was ckProfiler's, for this operation.
    bool is_ck(const char* operation) const;
    /// "<ms> ms, <t> TFlops, <b> GB/s, <instance>", with <ms> right-aligned to `width`.
    std::string figures_text(const Measurement& measurement, int width = 0) const;
    std::string labelled_name(const Measurement& measurement) const;
    void print_ck_best(const Measurement& best) const;
    void print_miopen_best(const Measurement& best, std::size_t index,
                           const reference::Verdict& verdict) const;
    void print_blas_best(const Measurement& best) const;

    const Request& request_;
    Device device_;
};

}  // namespace wavetile::profiler
