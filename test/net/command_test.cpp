// `wavetile-profiler net`, from its command line to its output.
#include "net/run_net.hpp"

namespace wavetile::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Net : public NetCommand {
protected:
    /// Saves a composed network whose first layer, `in`, has this heading and these settings.
    std::string file_of(const std::string& heading, const std::string& rest) const {
        const auto file = directory / "net.dnnmark";
        write_text(file, "[DNNMark]\nrun_mode=composed\n[" + heading +
                             "]\nname=in\nprevious_layer=null\nn=4\nc=3\nh=6\nw=6\n" + rest);
        return file.string();
    }
};

// DNNMark crashes on this, since it has more layers than its programs have handles.
TEST_F(Net, FourLayersRunBackwardAlone) {
    const std::string file = file_of("Convolution", R"(
        conv_mode=convolution
        num_output=8
        kernel_size=3
        pad=1
        [BatchNorm]
        name=batchnorm1
        previous_layer=in
        exp_avg_factor=0.5
        [Activation]
        name=relu1
        previous_layer=batchnorm1
        [FullyConnected]
        name=fc7
        previous_layer=relu1
        num_output=10)");
    const DriverRun run = net("-config " + file + " --pass backward --verify --batch 5");
    EXPECT_THAT(steps_of(run, "verified"),
                ElementsAre("FcBwdFilter_3", "FcBwdData_3", "ActBwd_2", "BnBwd_1",
                            "ConvBwdFilter_0", "ConvBwdData_0"));
    EXPECT_THAT(run.after("ConvBwdData_0"), testing::ContainsRegex("in +5x3x6x6 +5x8x6x6 "));
}

TEST_F(Net, TheOtherLayersVerifyAndABranchsGradientsAreAdded) {
    const std::string file = file_of(
        "Bypass",
        "[LRN]\nname=lrn\nprevious_layer=in\nalpha=1\n[Pooling]\nname=pool\nprevious_layer=lrn\n"
        "[Dropout]\nname=drop\nprevious_layer=in\n[Softmax]\nprevious_layer=drop\n"
        "[BatchNorm]\nprevious_layer=pool\nsave_intermediates=false\n"
        "[LayerNorm]\nprevious_layer=drop\n");
    EXPECT_THAT(steps_of(net(file + " --verify --type f16 --layout nhwc"), "verified"),
                ElementsAre("BypassFwd_0", "LrnFwd_1", "PoolFwd_2", "DropoutFwd_3", "SoftmaxFwd_4",
                            "BnFwd_5", "LayerNormFwd_6", "LayerNormBwd_6", "BnBwd_5",
                            "SoftmaxBwd_4", "GradientSum_3", "DropoutBwd_3", "PoolBwd_2",
                            "LrnBwd_1", "GradientSum_0", "BypassBwd_0"));
}

TEST_F(Net, TheTotalIsTheSumOfEveryTimedCall) {
    const auto report = [&](const char* kind) { return (directory / kind).string(); };
    const DriverRun run = net("--config=" + file_of("Activation", "") +
                              " -warmup 1 -iterations=3 -debuginfo 1 --csv " + report("csv") +
                              " --json " + report("json") + " --html " + report("html"));
    EXPECT_THAT(steps_of(run, "unverified"), ElementsAre("ActFwd_0", "ActBwd_0"));
    const std::vector<std::string> calls = split(run.errors, '\n');
    ASSERT_EQ(calls.size(), 6) << run;
    double total = 0;
    for (const std::string& call : calls) {
        ASSERT_THAT(call, testing::MatchesRegex("Act(Fwd|Bwd)_0: [0-9.]+ms"));
        total += std::stod(call.substr(call.find(' ')));
    }
    EXPECT_NEAR(std::stod(run.after("Total running time(ms): ")), total, 1e-5);
    // Three passes over two tensors of 432 floats.
    EXPECT_THAT(read_text(report("csv")), HasSubstr("net.dnnmark:3,3,f32,0,3456,"));
    EXPECT_THAT(read_text(report("json")), HasSubstr("\"ActBwd_0 in 4x3x6x6 -> 4x3x6x6\""));
    EXPECT_THAT(read_text(report("html")), HasSubstr("ActBwd_0"));
}

TEST_F(Net, ADryRunListsShapesOfAnySize) {
    const DriverRun run = net(file_of("Convolution", "propagation=false") +
                              " --dry-run --batch 100000 --channels 7 --height 5000 --width 300");
    EXPECT_THAT(run.lines(), ElementsAre(HasSubstr("output"), HasSubstr("100000x32x5000x300"),
                                         HasSubstr("ConvBwdFilter_0  in     100000x7x5000x300")));
}

TEST_F(Net, TheShippedNetworksAreRead) {
    int files = 0;
    for (const auto& file : std::filesystem::directory_iterator(EXAMPLE_NETWORKS)) {
        const DriverRun run = net(file.path().string() + " --dry-run --pass forward");
        EXPECT_EQ(run.exit_status, 0) << run;
        EXPECT_THAT(run.out, testing::AllOf(HasSubstr("PoolFwd"), testing::Not(HasSubstr("Bwd"))));
        ++files;
    }
    EXPECT_EQ(files, 3);
}

TEST_F(Net, BadInputGetsOneLine) {
    const std::string file = file_of("Dropout", "");
    const std::pair<std::string, std::string> faults[] = {
        {"--verify", "net takes one file"},
        {"-config " + (directory / "none").string(), "none: No such file"},
        {directory.string(), "it is a directory"},
        {file + " -iterations 0", "--iterations is \"0\""},
        {file + " --batch 1x", "--batch is \"1x\""},
        {file + " --type i8", "must be f32, f16 or bf16"},
        {file + " --pass sideways", "--pass is \"sideways\""},
        {file + " --sweep", "net has no option --sweep"},
        {file + " --csv " + file, "would overwrite the input"},
        {file + " --batch 2000000000 --height 9999", "net.dnnmark:3: the network is too large"}};
    for (const auto& [arguments, cause] : faults) {
        const DriverRun run = net(arguments);
        EXPECT_EQ(run.exit_status, 1) << run;
        EXPECT_THAT(split(run.errors, '\n'), ElementsAre(HasSubstr(cause)));
    }
}

}  // namespace
}  // namespace wavetile::test
