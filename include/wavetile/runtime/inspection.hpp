// Checks and statistics for every kernel that the emulator runs, the user's own included.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "wavetile/emulator/inspection/statistics.hpp"
#include "wavetile/runtime/backend.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/inspection/supervision.hpp"
#endif

namespace wavetile {

struct InspectionOptions {
    /// A launch that breaks a rule fails, with a status that names the line, block, wave and lane.
    bool checks = true;
    bool counts = false;
};

/// It applies to the launches of all threads for as long as it lives, and must outlast them.
class Inspection {
public:
    /// `unsupported` on a GPU, and `invalid_argument` while there is another.
    static Result<Inspection> start([[maybe_unused]] const InspectionOptions& options = {}) {
#if defined(WAVETILE_BACKEND_EMULATOR)
        Inspection inspection;
        inspection.supervision_ =
            std::make_unique<detail::emulator::Supervision>(options.checks, options.counts);
        if (!inspection.supervision_->take_charge()) {
            return Status::invalid("another inspection is under way");
        }
        return inspection;
#else
        return Status::unsupported("only the emulator can inspect kernels, and this is a {} build",
                                   detail::backend::name);
#endif
    }

    /// Lets kernels use host memory that is no `DeviceBuffer`, such as a `std::vector`'s.
    void allow([[maybe_unused]] const void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(WAVETILE_BACKEND_EMULATOR)
        supervision_->allow(memory, bytes);
#endif
    }

    /// Of the launches since the start, or since the last call. Empty unless it `counts`.
    Statistics take_statistics() {
#if defined(WAVETILE_BACKEND_EMULATOR)
        return supervision_->take_statistics();
#else
        return {};
#endif
    }

private:
    Inspection() = default;

#if defined(WAVETILE_BACKEND_EMULATOR)
    std::unique_ptr<detail::emulator::Supervision> supervision_;
#endif
};

}  // namespace wavetile
