// The profiler's readers: command lines, files as people save them, and the real workloads.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <sstream>

#include "host/failure.hpp"
#include "workload/command.hpp"
#include "workload/text.hpp"
#include "workload/workload_file.hpp"

namespace wavetile::profiler {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Lines = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

Request first_request(const std::string& line) { return parse_command(split(line, ' ')).front(); }

/// The workloads, or the refusal.
std::string outcome(const std::string& line) {
    std::string text;
    try {
        for (const Request& request : parse_command(split(line, ' '))) {
            text += (text.empty() ? "" : "; ") + describe(request.workload);
        }
    } catch (const Failure& failure) {
        text = failure.what();
    }
    return text;
}

WorkloadFile read_text(const std::string& text) {
    std::istringstream stream(text);
    return read_workloads(stream, "file");
}

Lines listing(const WorkloadFile& file) {
    Lines lines;
    for (const WorkloadEntry& entry : file.entries) {
        lines.push_back(std::to_string(entry.count) + " " + describe(entry.request.workload));
    }
    for (const ReadError& error : file.errors) lines.push_back(error.text());
    return lines;
}

TEST(Command, ReadsCkProfiler) {
    const std::string shape = " 2 4 2 8 6 3 1 9 7 2 1 1 1 1 0 2 0";
    const std::string window = " input=9x7 filter=3x1 stride=2x1 pad_before=1x0 pad_after=2x0";
    const std::string sizes = " n=2 c=24 k=32 groups=4" + window;
    const Cases cases = {
        {"ckProfiler gemm 1 1 1 1 0 1 3 4 5 5 8 -1", "gemm f16 A=rows B=columns m=3 n=4 k=5 ldb=8"},
        {"gemm_universal 7 2 1 2 0 1 3 4 5 -1 -1 -1 1 5 50 512",
         "gemm e4m3_fnuz->bf16 A=columns B=rows m=3 n=4 k=5"},
        {"batched_gemm 0 0 1 1 0 1 3 4 5 -1 -1 -1 0 -1 12 8",
         "gemm f32 A=rows B=rows m=3 n=4 k=5 batch=8 batch_stride_a=0"},
        {"grouped_gemm 1 0 1 1 0 1 2,3 4,5 6,7 6,9 4,5 4,5",
         "grouped_gemm f16 A=rows B=rows (m=2 n=4 k=6) (m=3 n=5 k=7 lda=9)"},
        {"grouped_conv_fwd 1 1 0 1 1 0 1" + shape, "conv2d forward f16 NHWC" + sizes},
        {"grouped_conv_fwd 1 1 1 1 0 1" + shape, "conv2d forward f16 NHWC" + sizes},
        {"grouped_conv_fwd 1 0 1 1 0 1" + shape,
         "conv2d forward f16 NHWC n=2 c=6 k=8" + window + " repeats=4"},
        {"grouped_conv_bwd_data 2 3 1 1 0 1" + shape, "conv2d backward_data bf16 NCHW" + sizes},
        {"grouped_conv_bwd_data 2 2 1 1 0 1" + shape + " 1",
         "conv2d backward_data bf16 NCHW" + sizes + " filter_strides=18,1,6,6"},
        {"grouped_conv_bwd_weight 2 2 1 1 0 1" + shape + " 4",
         "conv2d backward_weight bf16->f32 NHWC" + sizes},
        {"grouped_conv_fwd 0 1 1 1 0 1 1 1 2 3 4 3 9 1 2 0 0",
         "conv1d forward f32 NWC n=2 c=4 k=3 input=9 filter=3 dilation=2"}};
    for (const auto& [line, expected] : cases) EXPECT_EQ(outcome(line), expected) << line;
}

TEST(Command, ReadsMiopenDriver) {
    const Cases cases = {
        {"conv -F 5 --conv_stride_d 0",
         "conv2d forward f32 NCHW n=100 c=3 k=32 input=32x32 filter=3x3; "
         "conv2d backward_weight f32 NCHW n=100 c=3 k=32 input=32x32 filter=3x3"},
        {"convint8 -F 1 -n 1 -H 9 -W 8 -y 5 -x 5 -u 2 -v 2 -z same",
         "conv2d forward i8->i32 NCHW n=1 c=3 k=32 input=9x8 filter=5x5 stride=2x2 pad=2x1"},
        {"conv -F 1 -n 1 -H 4 -W 5 --out_layout nhwc",
         "conv2d forward f32 NCHW n=1 c=3 k=32 input=4x5 filter=3x3 output_strides=192,1,96,32"},
        {"convfp16 -m trans -F 1 -n 1 -c 4 -k 6 -H 5 -W 5 -u 2 -v 2 -p 1 -Y 1",
         "conv2d backward_data f16 NCHW n=1 c=6 k=4 input=10x11 filter=3x3 stride=2x2 pad=1x0"}};
    for (const auto& [line, expected] : cases) EXPECT_EQ(outcome(line), expected) << line;
}

TEST(Command, TransposesBlasProducts) {
    const Cases cases = {
        {"rocblas-bench -f gemm -r s --transposeA T -m 200 -n 300 -k 64 --ldb 1 --beta 0.5",
         "gemm f32 A=rows B=columns m=300 n=200 k=64 ldb=128 beta=0.5"},
        {"rocblas-bench -f gemm_strided_batched_ex -r h --d_type s --batch 3 --stride_a 0",
         "gemm f16->f32 A=rows B=rows m=128 n=128 k=128 batch=3 batch_stride_b=0"},
        {"hipblaslt-bench -m 2 -n 3 -k 4 --transB T --stride_d 0 --scaleA 0 --bias_vector -v "
         "--activation_type gelu --alpha=-1.000000 --iters 0",
         "gemm f16 A=columns B=rows m=3 n=2 k=4 alpha=-1 bias gelu"}};
    for (const auto& [line, expected] : cases) EXPECT_EQ(outcome(line), expected) << line;
}

TEST(Command, NamesWhatItRefuses) {
    const Cases cases = {
        {"gemm 1 0", "gemm takes 12 or 14 arguments, not 2"},
        {"gemm 1 0 1 1 0 1 3 4 5 2 4 4", "StrideA is 2, but must be at least 5"},
        {"gemm 1 0 1 1 0 1 3x 4 5 5 4 4", "M is '3x', which is not a whole number"},
        {"gemm_universal 8 0 1 1 0 1 3 4 5 5 4 4 1", "no support for fp16 times int4"},
        {"grouped_gemm 1 0 1 1 0 1 2,3 4 6,7 6,9 4,5 4,5", "Ns is a list of 1"},
        {"conv -b 1", "-b is '1', but there is no support for a bias"},
        {"conv --colour red", "the flag '--colour' is not supported"},
        {"conv -n", "-n needs a value"},
        {"conv -n 99999999999999999999", "but must be at most"},
        {"conv -u 0 -z same", "-u is 0, but must be at least 1"},
        {"conv -c 4 -g 3", "-g is 3, which does not divide -c (4)"},
        {"conv -H 2 -y 5", "-y is 5 and spans 5"},
        {"rocblas-bench -r z", "complex"},
        {"rocblas-bench --b_type f16_r", "mixed input types"},
        {"hipblaslt-bench --lda 5", "--lda is 5, but must be at least 128"},
        {"hipblaslt-bench --beta 1 --ldc 200 --ldd 300", "--ldc is '200'"},
        {"hipblaslt-bench --scaleA", "no support for scaling A"},
        {"soft\x1B[2Jmax", "'soft?[2Jmax'"}};
    for (const auto& [line, expected] : cases) EXPECT_THAT(outcome(line), HasSubstr(expected));
}

TEST(Command, KeepsSettings) {
    const RunSettings ck =
        first_request("gemm_universal 1 0 0 1 0 1 3 4 5 -1 -1 -1 0 5 50 512 --instance 3").settings;
    EXPECT_FALSE(ck.verify);
    EXPECT_EQ(ck.split_k, (std::vector<Long>{1, 2, 4, 8, 16, 19, 32, 38}));
    EXPECT_EQ(ck.iterations, 50);
    EXPECT_EQ(ck.rotating_mebibytes, 512);
    EXPECT_EQ(ck.instance_index, 3);
    EXPECT_EQ(first_request("conv -S 0").settings.choice, InstanceChoice::planned);
    EXPECT_EQ(first_request("rocblas-bench --algo 1 --solution_index 0").settings.choice,
              InstanceChoice::planned);
    EXPECT_EQ(first_request("hipblaslt-bench --algo_method 2 --solution_index 0").settings.choice,
              InstanceChoice::by_index);
    EXPECT_EQ(first_request("conv -S tall").settings.instance_name, "tall");
    EXPECT_EQ(first_request("conv -y 1 -x 5 -F 2").dialect.columns[0].value, "bwdd-conv1x5u1");
}

TEST(Command, ExplainsEveryName) {
    for (const std::string& name : command_names()) {
        EXPECT_TRUE(is_command(name));
        EXPECT_THAT(usage_of(name), StartsWith("Usage: " + name + " "));
    }
    EXPECT_FALSE(is_command("run"));
}

TEST(Workload, CountsEachTensorOnce) {
    const Workload conv = first_request("convint8 -n 1 -c 2 -k 3 -H 4 -W 4 -F 1").workload;
    EXPECT_EQ(flops(conv), 2 * 12 * 18);
    EXPECT_EQ(bytes(conv), 32 + 54 + 4 * 12);
    const Workload gemm =
        first_request("hipblaslt-bench -m 2 -n 3 -k 4 --batch_count 5 --stride_a 0 --beta 1")
            .workload;
    EXPECT_EQ(bytes(gemm), 2 * (8 + 5 * 12 + 2 * 5 * 6));
}

TEST(File, FindsCommandsHoweverTheyWereSaved) {
    const std::string command = "MIOpenDriver conv -n 2 -F 1";
    std::string utf16 = "\xFF\xFE";
    for (const char letter : command + "\r\n") utf16 += {letter, '\0'};
    const Lines expected = {"1 conv2d forward f32 NCHW n=2 c=3 k=32 input=32x32 filter=3x3"};
    for (const std::string& text :
         Lines{utf16, "\xEF\xBB\xBF" + command + "\r\n", "MIOpenDriver lines\r\r" + command + "\r",
               "# conv -n 7\n" + command + " # the first layer\n",
               "12:00 [rank0]:MIOpen(HIP): Command [LogCmdConvolution] ./bin/" + command,
               "MIOpenDriver pool -n 1\nloss 0.3\n\x1B[32m" + command + "\x1B[0m 2>&1 | tee log",
               "MIOpenDriver.exe \\\n conv -n 2 \\\r\n -F 1", "conv -n 2\n  -F 1",
               "\"" + command + "\",,", "miopendriver CONV --BATCHSIZE\t2 -F 1;"}) {
        EXPECT_EQ(listing(read_text(text)), expected) << printable(text);
    }
}

TEST(File, ReadsTablesHoweverTheyWereSaved) {
    const Lines expected = {"1 gemm f16 A=rows B=columns m=3 n=2000 k=4"};
    for (const char* text :
         {"set,m,n,k,a_t,b_t\ntraining,2000,3,4,1,0\nTotal,2000,3,4,1,0",
          "Sizes;;\n\nK;N;M;A_T;\n4;3;2000;TRUE;\n;;;;\n", "m\tn\tk\ta_t\n2000.0\t3\t4\tT",
          "m,n,k,a_t,Notes\n\"2,000\",3,4,1,\"two\nlines\"\n",
          "Validator,PT_VERSION,2.4.0\nGemmTunableOp_Half_TN,tn_2000_3_4,Default,inf",
          "GemmTunableOp_Half_TN;tn_2000_3_4_ld_4_4_2000"}) {
        EXPECT_EQ(listing(read_text(text)), expected) << text;
    }
}

TEST(File, WidensALoggedTransposedGroup) {
    EXPECT_THAT(listing(read_text("[LogCmdConvolution] MIOpenDriver conv -c 4 -k 3 -g 2 -m trans "
                                  "-F 1"))[0],
                HasSubstr("c=6 k=4 groups=2"));
}

TEST(File, MergesRepeatsAndReadsPastBadLines) {
    const WorkloadFile file =
        read_text("conv -n x\ngemm 1 0 1 1 0 1 3 2 4 -1 -1 -1\n" + std::string(70000, 'x') +
                  "\nhipblaslt-bench -m 2 -n 3 -k 4\nm,n,k\n2,3\n2,3,4\nm,n,k,tilt\n1,1,1,1\n"
                  "[LogCmdConvolution] MIOpenDriver conv -n 1");
    EXPECT_EQ(listing(file),
              (Lines{"3 gemm f16 A=rows B=rows m=3 n=2 k=4",
                     "file:1: -n is 'x', which is not a whole number",
                     "file:3: the line is longer than 64 KiB", "file:6: the row has no value for k",
                     "file:8: the column 'tilt' is not known; remove it, or call it notes",
                     "file:10: the logged command is cut short before -F"}));
    EXPECT_EQ(file.entries.at(0).origin, "file:2");
}

TEST(File, RefusesWhatHoldsNoProblem) {
    EXPECT_THAT(listing(read_text("hello")).at(0), StartsWith("file: no convolution or GEMM"));
    EXPECT_THAT(listing(read_text(std::string(9, '\0'))).at(0), HasSubstr("not text"));
    EXPECT_EQ(listing(read_workloads(Lines{".", "no\nfile"})),
              (Lines{".: it is a directory", "no?file: No such file or directory"}));
}

TEST(File, UnderstandsTheRealWorkloads) {
    const char* const data = std::getenv("WAVETILE_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "WAVETILE_TEST_DATA is not set";
    const std::string directory = std::string(data) + "/workloads/";
    const std::pair<const char*, std::size_t> files[] = {{"deepbench-conv.csv", 371},
                                                         {"deepbench-gemm.csv", 243},
                                                         {"depthwise-batch128.txt", 36},
                                                         {"headline.txt", 18},
                                                         {"miopen-depthwise.txt", 5},
                                                         {"miopen-mobilenet.txt", 62},
                                                         {"miopen-resnet50.txt", 59},
                                                         {"miopen-resnext101.txt", 72},
                                                         {"miopen-transposed.txt", 24},
                                                         {"miopen-unet3d.txt", 23},
                                                         {"miopen-vae.txt", 4},
                                                         {"rocblas-bench-bert-dlrm.txt", 37},
                                                         {"tunableop-results-vllm.csv", 31}};
    for (const auto& [name, count] : files) {
        const WorkloadFile file = read_workloads(Lines{directory + name});
        EXPECT_EQ(file.entries.size(), count) << name;
        EXPECT_TRUE(file.errors.empty()) << name;
    }
    // The file has width before height, and this row in two of its sets.
    const std::string path = directory + "deepbench-conv.csv";
    EXPECT_EQ(listing(read_workloads(Lines{path, path})).at(0),
              "4 conv2d forward f16 NCHW n=4 c=1 k=32 input=161x700 filter=5x20 stride=2x2");
}

}  // namespace
}  // namespace wavetile::profiler
