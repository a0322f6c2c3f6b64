// `--capture`: its files agree with the code objects' metadata, and are enough to replay the run.
#include <map>
#include <nlohmann/json.hpp>

#include "run_driver.hpp"
#include "support/device.hpp"
#include "support/environment.hpp"
#include "support/scratch.hpp"
#include "wavetile/runtime/online/compiler.hpp"

namespace wavetile::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;

/// Whole numbers, whose sums are exact in any order.
constexpr const char* small_gemm = "1 1 0 4 0 1 70 40 48";

class LaunchCapture : public ScratchTest {
protected:
    static constexpr const char* readelf = "llvm-readelf-22";

    void SetUp() override {
        ScratchTest::SetUp();
        path = directory / "new" / "capture";
        if (facts_of(device().target).vendor != Vendor::amd) GTEST_SKIP() << "captures are AMD's";
        namespace steps = detail::compilation;
        const auto compiler = steps::toolchain_for(
            steps::destination_of(device().target, online::Runner::gpu), steps::Cache());
        if (compiler && steps::find_program(readelf)) return;
        const std::string lack =
            compiler ? readelf + std::string(" is missing") : compiler.status().message();
        if (detail::environment("WAVETILE_REQUIRE_COMPILERS") == "1") FAIL() << lack;
        GTEST_SKIP() << lack;
    }

    DriverRun try_capture(Driver driver, const std::string& arguments) const {
        return run_driver(driver, arguments + " --capture " + path.string());
    }

    /// Gives the launches.
    json expect_good_capture(Driver driver, const std::string& arguments) const {
        const DriverRun run = try_capture(driver, arguments);
        EXPECT_EQ(run.exit_status, 0) << run;
        const json manifest = json::parse(read_text(run.after("capture: ")));
        EXPECT_EQ(manifest.at("target"), facts_of(device().target).name);
        for (const json& launch : manifest.at("launches")) {
            expect_metadata_agrees(launch);
            EXPECT_THAT(run.out,
                        HasSubstr("instance: " + launch.at("instance").get<std::string>()));
            EXPECT_THAT(run.out, HasSubstr("grid_dim {" + launch.at("grid")[0].dump() + ", 1, 1}"));
        }
        expect_replay_agrees(manifest);
        return manifest.at("launches");
    }

    void expect_metadata_agrees(const json& launch) const {
        const DriverRun notes =
            run_program(readelf, "--notes " + file_named(launch.at("code_object")).string());
        std::multimap<std::string, std::string> values;
        for (const std::string& line : notes.lines()) {
            std::istringstream words(
                line.substr(std::min(line.find_first_not_of(" -"), line.size())));
            std::string key, value;
            words >> key >> value;
            values.emplace(key, value);
        }
        const auto only = [&](const std::string& key) {
            return values.count(key + ':') == 1 ? values.find(key + ':')->second : "not one value";
        };
        EXPECT_THAT(only("amdhsa.target"), HasSubstr(facts_of(device().target).name));
        EXPECT_EQ(only(".symbol"), launch.at("kernel").get<std::string>() + ".kd");
        EXPECT_EQ(only(".max_flat_workgroup_size"), launch.at("block")[0].dump());
        EXPECT_EQ(only(".group_segment_fixed_size"), launch.at("static_lds_bytes").dump());
        EXPECT_EQ(only(".private_segment_fixed_size"), "0");
        // One argument, and none hidden that a replay would have to make up.
        EXPECT_EQ(only(".value_kind"), "by_value");
        EXPECT_EQ(only(".kernarg_segment_size"), launch.at("argument_bytes").dump());
        EXPECT_EQ(fs::file_size(file_named(launch.at("arguments"))), launch.at("argument_bytes"));
    }

    /// As the manual says, but with the emulator's code for each kernel.
    void expect_replay_agrees(const json& manifest) const {
        std::map<std::string, DeviceBuffer> buffers;
        for (const json& entry : manifest.at("buffers")) {
            DeviceBuffer& buffer = buffers[entry.at("name")] =
                require(DeviceBuffer::allocate(entry.at("bytes")));
            require(buffer.fill(0xFF));
            if (entry.at("role") != "input") continue;
            const std::string content = read_text(file_named(entry.at("file")));
            ASSERT_EQ(content.size(), buffer.bytes());
            require(buffer.upload(content.data(), content.size()));
        }
        for (const json& launch : manifest.at("launches")) replay(launch, buffers);

        const json& output = manifest.at("buffers")[2];
        std::string result(output.at("bytes").get<std::size_t>(), '\0');
        require(buffers.at(output.at("name")).download(result.data(), result.size()));
        EXPECT_TRUE(result == read_text(file_named(output.at("expected"))));
    }

    void replay(const json& launch, const std::map<std::string, DeviceBuffer>& buffers) const {
        const std::string bytes = read_text(file_named(launch.at("arguments")));
        DeviceBuffer arguments = require(DeviceBuffer::allocate(bytes.size()));
        require(arguments.upload(bytes.data(), bytes.size()));
        for (const json& pointer : launch.at("pointers")) {
            const auto offset = pointer.at("offset").get<std::size_t>();
            EXPECT_EQ(bytes.substr(offset, 8), std::string(8, '\0'));
            const Long address = reinterpret_cast<Long>(buffers.at(pointer.at("buffer")).data()) +
                                 pointer.at("buffer_offset").get<Long>();
            require(arguments.upload(&address, sizeof(address), offset));
        }
        const auto compiled = require(online::compile(
            {.text = "#include " + launch.at("header").dump(), .kernel = launch.at("kernel_type")},
            device().target, {.flags = {"-O0"}}));
        require(detail::backend::launch({.threads = launch.at("block")[0],
                                         .lds_bytes = launch.at("static_lds_bytes"),
                                         .cluster = 1,
                                         .loaded = require(online::load(compiled))},
                                        arguments.data(), launch.at("grid")[0], nullptr));
    }

    fs::path file_named(const json& name) const { return path / name.get<std::string>(); }

    std::map<std::string, std::string> captured_files() const {
        std::map<std::string, std::string> files;
        for (const auto& file : fs::directory_iterator(path)) {
            files[file.path().filename()] = read_text(file);
        }
        return files;
    }

    static void expect_refused(const DriverRun& run, const std::string& cause) {
        EXPECT_EQ(run.exit_status, 1) << run;
        EXPECT_THAT(split(run.errors, '\n'), testing::ElementsAre(HasSubstr(cause))) << run;
    }

private:
    ScopedVariable cache_{"WAVETILE_CACHE_DIR", KERNEL_CACHE};
};

TEST_F(LaunchCapture, OfAGemm) {
    const json launches = expect_good_capture(Driver::gemm, small_gemm);
    ASSERT_EQ(launches.size(), 1U);
    std::vector<std::string> pointed_to;
    for (const json& pointer : launches[0].at("pointers")) {
        pointed_to.push_back(pointer.at("buffer"));
    }
    EXPECT_THAT(pointed_to, testing::IsSupersetOf({"a", "b", "c"}));
}

TEST_F(LaunchCapture, OfAStridesPhasesWhichShareTheirCode) {
    const json launches =
        expect_good_capture(Driver::backward_data, "1 1 0 4 0 1 2 16 24 3 3 9 9 2 2 1 1 1 1 1 1");
    ASSERT_EQ(launches.size(), 4U);
    for (const json& launch : launches) EXPECT_EQ(launch.at("code_object"), "kernel_0.hsaco");
}

TEST_F(LaunchCapture, OfASplitReductionWithItsWorkspace) {
    const json launches = expect_good_capture(Driver::backward_weight,
                                              "1 4 0 4 0 1 4 16 8 3 3 9 9 1 1 1 1 1 1 1 1 8");
    ASSERT_EQ(launches.size(), 2U);
    for (const json& launch : launches) {
        EXPECT_THAT(launch.at("pointers").dump(), HasSubstr("workspace"));
    }
}

TEST_F(LaunchCapture, ReplacesAnEarlierOneAndNothingElse) {
    ASSERT_EQ(try_capture(Driver::gemm, small_gemm).exit_status, 0);
    auto first = captured_files();
    write_text(path / "mine.bin", first["mine.bin"] = "kept");
    ASSERT_EQ(try_capture(Driver::backward_data, "1 1 0 4 0 1 2 16 24 3 3 9 9 2 2 1 1 1 1 1 1")
                  .exit_status,
              0);
    ASSERT_EQ(try_capture(Driver::gemm, small_gemm).exit_status, 0);
    const auto last = captured_files();
    ASSERT_EQ(last.size(), first.size());
    for (const auto& [name, content] : first) {
        // Their padding is not set.
        if (name.starts_with("arguments")) continue;
        EXPECT_TRUE(last.at(name) == content) << name;
    }
}

TEST_F(LaunchCapture, SaysWhyItCannotBeMade) {
    const std::string line = small_gemm;
    expect_refused(run_as_typed(Driver::gemm, line + " --target sm_90a --capture " + path.string()),
                   "AMD code objects, but the target is sm_90a");
    expect_refused(run_as_typed(Driver::gemm, line + " --capture"), "--capture");
    {
        const ScopedVariable no_library("WAVETILE_HIPRTC", "none"),
            no_program("WAVETILE_CLANG", "none");
        expect_refused(try_capture(Driver::gemm, line), "--capture: neither a hipRTC");
    }
    EXPECT_FALSE(fs::exists(path));

    write_text(directory / "launch.json", "an editor's");
    path = directory;
    expect_refused(try_capture(Driver::gemm, line), "is neither empty nor an earlier capture");
    path = directory / "launch.json";
    expect_refused(try_capture(Driver::gemm, line), "is not a directory");
    EXPECT_EQ(read_text(path), "an editor's");
    path /= "below";
    expect_refused(try_capture(Driver::gemm, line), "cannot make");
}

}  // namespace
}  // namespace wavetile::test
