// Keeps a test away from the user's tuning results, and them from the test.
#pragma once

#include <optional>

#include "support/environment.hpp"
#include "support/scratch.hpp"

namespace wavetile::test {

/// `path` is the results file.
class WithOwnResults : public ScratchTest {
protected:
    void SetUp() override {
        ScratchTest::SetUp();
        path = directory / "tuning.jsonl";
        results_.emplace("WAVETILE_TUNING_FILE", path.c_str());
    }

private:
    ScopedVariable cache_{"WAVETILE_CACHE_DIR", KERNEL_CACHE};
    ScopedVariable tuning_{"WAVETILE_TUNE", nullptr};
    std::optional<ScopedVariable> results_;
};

}  // namespace wavetile::test
