// The `main` of every test program. It takes GoogleTest's options, and `--target NAME`.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>
#include <span>
#include <string_view>

#include "wavetile/runtime/device.hpp"

namespace {

namespace wt = wavetile;

wt::Status apply_options(std::span<char*> options) {
    if (options.empty()) return {};
    if (options.size() != 2 || std::string_view(options[0]) != "--target") {
        return wt::Status::invalid("the only option besides GoogleTest's is --target NAME");
    }
    const auto target = wt::target_named(options[1]);
    if (!target) return wt::Status::invalid("there is no target named {}", options[1]);
    return wt::select_target(*target);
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
