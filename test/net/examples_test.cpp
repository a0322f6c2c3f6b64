// DNNMark's example files and ours, verified in both directions. On a GPU they have their full
// size.
#include <cstdlib>

#include "net/run_net.hpp"
#include "support/device.hpp"

namespace wavetile::test {
namespace {

class Examples : public NetCommand {
protected:
    static void expect_verified(const std::filesystem::path& file,
                                const std::string& options = "") {
        // With fewer than three images, batch norm per activation leaves no gradient.
        const std::string batch = device().is_emulated ? " --batch 3" : "";
        EXPECT_THAT(steps_of(net(file.string() + " --verify" + batch + options), "verified"),
                    testing::SizeIs(testing::Ge(2)));
    }
};

TEST_F(Examples, OfDnnmark) {
    const char* const data = std::getenv("WAVETILE_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "WAVETILE_TEST_DATA is not set";
    int files = 0;
    for (const auto& file : std::filesystem::directory_iterator(std::string(data) + "/dnnmark")) {
        if (!file.path().extension().string().starts_with(".dnn")) continue;
        expect_verified(file.path());
        ++files;
    }
    EXPECT_EQ(files, 15);
}

TEST_F(Examples, OfOurOwn) {
    for (const auto& file : std::filesystem::directory_iterator(EXAMPLE_NETWORKS)) {
        for (const char* options : {"", " --type f16 --layout nhwc", " --type bf16"}) {
            expect_verified(file.path(), options);
        }
    }
}

}  // namespace
}  // namespace wavetile::test
