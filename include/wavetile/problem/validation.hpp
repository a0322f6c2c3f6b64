// Checks that every kind of problem shares. Each failure names a field and its value.
#pragma once

#include "wavetile/core/math.hpp"
#include "wavetile/runtime/status.hpp"

namespace wavetile::detail {

/// Sizes and offsets stay below this, so that they can be added and scaled to bytes in 64 bits.
inline constexpr Long size_limit = Long{1} << 56;

/// Keeps the first failure of a run of checks, and skips the checks after it.
class FirstFailure {
public:
    WAVETILE_NOINLINE void range(const char* field, Long value, Long least,
                                 Long most = size_limit) {
        if (!status_.ok() || (least <= value && value <= most)) return;
        status_ = Status::invalid("{} is {}, but must be at {} {}", field, value,
                                  value < least ? "least" : "most", value < least ? least : most);
    }

    /// Multiplies `product` by a field's value. Zeros are skipped, so that an empty tensor's
    /// strides are safe to compute too.
    WAVETILE_NOINLINE void grow(Long& product, const char* field, Long value, const char* tensor) {
        if (!status_.ok() || value == 0) return;
        if (product <= size_limit / value) {
            product *= value;
        } else {
            status_ = Status::invalid("{} is {}, which makes the size of {} overflow", field, value,
                                      tensor);
        }
    }

    const Status& status() const { return status_; }

private:
    Status status_;
};

/// A dimension whose stride is too short to clear the dimensions inside it, or -1. Dimensions that
/// interleave without nesting count as overlapping too: telling them apart is a knapsack problem.
WAVETILE_NOINLINE inline int overlapping_dimension(const Long* lengths, const Long* strides,
                                                   int rank) {
    int culprit = -1;
    for (int outer = 0; outer < rank; ++outer) {
        if (lengths[outer] == 0) return -1;
        Long inner_reach = 0;
        for (int inner = 0; inner < rank; ++inner) {
            if (inner != outer && strides[inner] <= strides[outer]) {
                inner_reach += (lengths[inner] - 1) * strides[inner];
            }
        }
        if (lengths[outer] > 1 && inner_reach >= strides[outer]) culprit = outer;
    }
    return culprit;
}

}  // namespace wavetile::detail
