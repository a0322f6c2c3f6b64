// The outcome of checking a result.
#pragma once

#include <cmath>
#include <cstdio>
#include <optional>
#include <string>

#include "wavetile/reference/shape.hpp"

namespace wavetile::reference {

/// One element of a result beside the reference.
struct Comparison {
    Coordinates coordinates{};
    /// Rounded to the output's type, as are the ends of the range that passes.
    double expected = 0;
    double lowest = 0;
    double highest = 0;
    double actual = 0;

    /// A NaN is right where the reference is NaN too, and nowhere else.
    bool passed() const {
        return std::isnan(expected) ? std::isnan(actual) : lowest <= actual && actual <= highest;
    }

    double difference() const {
        if (std::isnan(expected) != std::isnan(actual)) return HUGE_VAL;
        return actual == expected || std::isnan(actual) ? 0 : std::abs(actual - expected);
    }
};

struct Verdict {
    /// The output's rank, and how many elements it has.
    int rank = 0;
    Long size = 0;
    Long checked = 0;
    /// How a sample was picked, in words for `message`.
    const char* sampling = "the corners, the edges and random ones";
    Long failures = 0;
    /// In the whole output, even if only a sample was checked.
    Long nan_count = 0;
    /// One of the inputs is all zeros, so that passing proves next to nothing.
    bool has_zero_input = false;
    /// The sum of the absolute differences.
    double total_difference = 0;
    Comparison largest_difference{};
    std::optional<Comparison> first_failure{};

    bool passed() const { return failures == 0; }
    explicit operator bool() const { return passed(); }
    bool is_sampled() const { return checked < size; }

    /// One line that starts with "passed" or "FAILED".
    WAVETILE_NOINLINE std::string message() const {
        std::string scope = std::to_string(size) + " outputs";
        if (is_sampled()) {
            scope = "a sample of " + std::to_string(checked) + " of the " + scope + " (" +
                    sampling + "; all were scanned for NaN)";
        }
        if (!first_failure) return "passed, " + std::string(is_sampled() ? "" : "all ") + scope;

        std::string text = "FAILED, " + std::to_string(failures) + " wrong in " + scope;
        if (nan_count > 0) text += ", " + std::to_string(nan_count) + " NaN";
        text += "; the first, at (";
        for (int i = 0; i < rank; ++i) {
            if (i > 0) text += ", ";
            text += std::to_string(first_failure->coordinates[i]);
        }
        Array<char, 128> values{};
        static_cast<void>(std::snprintf(values.begin(), sizeof(values),
                                        "), is %.9g but should be %.9g (from %.9g to %.9g)",
                                        first_failure->actual, first_failure->expected,
                                        first_failure->lowest, first_failure->highest));
        return text + values.begin();
    }
};

}  // namespace wavetile::reference
