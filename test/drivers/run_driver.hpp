// Runs a built driver as a user would, as a child process.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "faults.hpp"

namespace wavetile::test {

enum class Driver { forward, backward_data, backward_weight, gemm, faulty };

struct DriverRun {
    std::string command;
    /// The negated signal, if one ended the process.
    int exit_status;
    std::string out;
    std::string errors;
    double seconds;

    std::vector<std::string> lines() const;
    /// The rest of the first line of `out` that starts so. The test fails if there is none.
    std::string after(const std::string& start) const;

    friend std::ostream& operator<<(std::ostream& stream, const DriverRun& run) {
        return stream << run.command << "\nexit " << run.exit_status << '\n'
                      << run.out << run.errors;
    }
};

/// Every separator ends a piece, even an empty one.
std::vector<std::string> split(const std::string& text, char separator);

/// `arguments` are split at spaces. Output goes to `output_path` if there is one.
DriverRun run_program(const std::string& path, const std::string& arguments,
                      const char* output_path = nullptr);
DriverRun run_as_typed(Driver driver, const std::string& arguments,
                       const char* output_path = nullptr);

/// " --target NAME", for the target that the tests are running on.
std::string target_option();
/// On that target.
DriverRun run_driver(Driver driver, const std::string& arguments);
/// The faulty driver, on a 2 x 3 x 7 product of ones.
DriverRun run_with_fault(Fault fault, const std::string& options = "");

void expect_verified(const DriverRun& run);

}  // namespace wavetile::test
