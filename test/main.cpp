// The `main` of every test program. It takes GoogleTest's options, `--target NAME`, and
// `--check`, which runs every launch under the emulator's checks.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <span>
#include <string_view>

#include "support/inspection.hpp"
#include "wavetile/runtime/device.hpp"

wavetile::Result<wavetile::Inspection> wavetile::test::start_inspection(
    const InspectionOptions& options) {
    return Inspection::start(options);
}

namespace {

namespace wt = wavetile;

wt::Status apply_options(std::span<char*> options) {
    if (options.empty()) return {};
    if (std::string_view(options[0]) == "--check") {
        static const auto inspection = wt::test::start_inspection();
        WAVETILE_TRY(inspection.status());
        return apply_options(options.subspan(1));
    }
    if (options.size() < 2 || std::string_view(options[0]) != "--target") {
        return wt::Status::invalid(
            "the only options besides GoogleTest's are --target NAME and --check");
    }
    const auto target = wt::target_named(options[1]);
    if (!target) return wt::Status::invalid("there is no target named {}", options[1]);
    WAVETILE_TRY(wt::select_target(*target));
    return apply_options(options.subspan(2));
}

/// A build for a GPU that is not there fails, because a skip would pass for success.
wt::Status prepare_device(std::span<char*> options) {
    WAVETILE_TRY(apply_options(options));
    const auto device = wt::current_device();
    if (device) std::cout << "Device: " << device->name << '\n';
    return device.status();
}

}  // namespace

int main(int argc, char** argv) {
    testing::InitGoogleMock(&argc, argv);
    const std::span arguments(argv, argc);
    if (const wt::Status status = prepare_device(arguments.subspan(1)); !status) {
        std::cerr << arguments[0] << ": " << status.message() << '\n';
        return EXIT_FAILURE;
    }
    return RUN_ALL_TESTS();
}
