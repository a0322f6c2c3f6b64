// Arguments are bytes with no description. So the plan is recorded twice, with each buffer moved by
// a distance of its own, and a pointer is a word that moves with one of them.
#include "capture/recording.hpp"

#include <cstring>
#include <utility>

#include "host/failure.hpp"

namespace wavetile::profiler {

namespace {

namespace emulator = wavetile::detail::emulator;

constexpr int buffer_count = 4;

/// No tensor is half so long. A word that moves with a buffer but lies further from it than that is
/// a field that is not in use.
constexpr Long buffer_spacing = Long{1} << 48;

/// Both halves of the address change between turns, so half of a stale pointer, left in the
/// arguments' padding, cannot pass for a whole one.
Long made_up_address(int buffer, int turn) {
    constexpr Long step = (Long{1} << 40) + (Long{1} << 12);
    return (buffer + 1) * (buffer_spacing + turn * step);
}

std::string kernel_type_of(const emulator::EmulatedKernel& kernel) {
    const std::string signature = kernel.signature();
    const std::string mark = "Kernel = ";
    const std::size_t start = signature.find(mark);
    if (start == std::string::npos || !signature.ends_with(']')) {
        throw Failure("no kernel's type can be read from " + signature);
    }
    return signature.substr(start + mark.size(), signature.size() - 1 - start - mark.size());
}

class Recorder final : public emulator::Supervisor {
public:
    bool lets_run(const emulator::Launch& launch) override {
        launches.push_back({.kernel_type = kernel_type_of(*launch.kernel),
                            .blocks = launch.blocks,
                            .threads = launch.threads,
                            .lds_bytes = launch.lds_bytes,
                            .arguments = std::string(static_cast<const char*>(launch.arguments),
                                                     launch.kernel->argument_bytes)});
        return false;
    }
    std::unique_ptr<emulator::Observer> make_observer() override { return nullptr; }

    std::vector<RecordedLaunch> launches;
};

std::vector<RecordedLaunch> record_turn(const AnyPlan& plan, int turn) {
    const auto pointer = [&](int buffer) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return reinterpret_cast<void*>(made_up_address(buffer, turn));
    };
    Recorder recorder;
    if (!recorder.take_charge()) throw Failure("launches cannot be recorded during an inspection");
    check(plan.run({.first = pointer(0), .second = pointer(1), .output = pointer(2)},
                   {plan.workspace_bytes > 0 ? pointer(3) : nullptr, plan.workspace_bytes},
                   nullptr));
    return std::move(recorder.launches);
}

UnsignedLong word_at(const std::string& bytes, std::size_t offset) {
    UnsignedLong word = 0;
    std::memcpy(&word, bytes.data() + offset, sizeof(word));
    return word;
}

void find_pointers(RecordedLaunch& launch, const std::string& moved) {
    std::string& arguments = launch.arguments;
    constexpr std::size_t word_bytes = sizeof(UnsignedLong);
    for (std::size_t offset = 0; offset + word_bytes <= arguments.size(); offset += word_bytes) {
        for (int buffer = 0; buffer < buffer_count; ++buffer) {
            const UnsignedLong within = word_at(arguments, offset) - made_up_address(buffer, 0);
            if (word_at(moved, offset) - made_up_address(buffer, 1) != within) continue;
            arguments.replace(offset, word_bytes, word_bytes, '\0');
            if (within + buffer_spacing / 2 >= buffer_spacing) continue;
            launch.pointers.push_back(
                {.offset = offset, .buffer = buffer, .buffer_offset = static_cast<Long>(within)});
            break;
        }
    }
}

}  // namespace

std::vector<RecordedLaunch> record_launches(const AnyPlan& plan) {
    std::vector<RecordedLaunch> launches = record_turn(plan, 0);
    const std::vector<RecordedLaunch> moved = record_turn(plan, 1);
    if (launches.size() != plan.launches.size() || moved.size() != launches.size()) {
        throw Failure("the plan does not make the launches that it lists");
    }
    for (std::size_t i = 0; i < launches.size(); ++i) {
        find_pointers(launches[i], moved[i].arguments);
    }
    return launches;
}

}  // namespace wavetile::profiler
