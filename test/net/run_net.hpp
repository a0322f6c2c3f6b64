// Runs `wavetile-profiler net` as a user would.
#pragma once

#include <gmock/gmock.h>

#include "drivers/run_driver.hpp"
#include "support/own_results.hpp"

namespace wavetile::test {

class NetCommand : public WithOwnResults {
protected:
    static DriverRun net(const std::string& arguments) {
        return run_program(PROFILER, "net " + arguments + target_option());
    }

    /// The first word of each row of the table. Every row must end with `check`.
    static std::vector<std::string> steps_of(const DriverRun& run, const std::string& check) {
        EXPECT_EQ(run.exit_status, 0) << run;
        std::vector<std::string> steps;
        for (const std::string& line : run.lines()) {
            if (line.find('%') == std::string::npos) continue;
            steps.push_back(line.substr(0, line.find(' ')));
            EXPECT_THAT(line, testing::EndsWith(' ' + check)) << run;
        }
        return steps;
    }
};

}  // namespace wavetile::test
