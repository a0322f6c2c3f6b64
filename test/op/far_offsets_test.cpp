// The paths that only huge tensors take, forced on small ones.
#include <sys/mman.h>

#include "op/harness.hpp"
#include "op/random_problems.hpp"
#include "wavetile/op/gemm_views.hpp"

namespace wavetile::test {
namespace {

class ShortSides : public testing::Test {
protected:
    void SetUp() override { detail::longest_side = 50; }
    void TearDown() override { detail::longest_side = detail::largest_index; }
};

TEST_F(ShortSides, LongSidesAreCutIntoSeveralLaunches) {
    const Case tested = gemm("gemm f16 rrr").bind({.m = 128, .n = 72, .k = 40, .batch = 2});
    EXPECT_EQ(require(tested.plan({.split = Split::none})).launches.size(), 8U);
    EXPECT_TRUE(passes(tested));

    Random random(1);
    for (const char* name :
         {"forward f16 nhwc 1d", "forward f16 nchw 2d", "backward_data f16 nhwc 2d",
          "backward_weight f16 nhwc 2d", "forward bf16 nhwc 3d"}) {
        const CompiledConv& conv = convolution(name);
        for (int i = 0; i < 3; ++i) {
            EXPECT_TRUE(passes(conv.bind(random_convolution(random, conv.rank, conv.order))));
        }
    }
}

/// A tensor whose few elements are spread over gigabytes. The emulator's device memory is the
/// host's, where pages that are never touched cost nothing.
class SparseTensor {
public:
    SparseTensor(const reference::Shape& shape, const reference::ElementType& type)
        : shape_(shape),
          type_(type),
          bytes_(shape.span() * type.facts.bytes),
          data_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
        if (data_ == MAP_FAILED) throw std::runtime_error("no address space for a sparse tensor");
    }
    SparseTensor(const SparseTensor&) = delete;
    SparseTensor& operator=(const SparseTensor&) = delete;
    ~SparseTensor() { munmap(data_, bytes_); }

    void* data() const { return data_; }
    void fill(const std::function<double(Long)>& value_at) const {
        for (Long i = 0; i < shape_.size(); ++i) {
            type_.store(data_, shape_.offset_of(shape_.coordinates_of(i)), value_at(i));
        }
    }

private:
    reference::Shape shape_;
    const reference::ElementType& type_;
    std::size_t bytes_;
    void* data_;
};

class FarOffsets : public testing::Test {
protected:
    void SetUp() override {
        if (!device().is_emulated) GTEST_SKIP() << "a GPU runs the huge cases themselves";
    }

    /// On every instance that takes the problem. Returns how many did.
    static std::size_t check(const Case& tested, const Compiled& operation) {
        const reference::Operation definition = tested.definition();
        const SparseTensor first(definition.first, *tested.input_type),
            second(definition.second, *tested.input_type);
        const SparseTensor output(definition.output, *tested.output_type);
        first.fill(random_values(*tested.input_type, 1));
        second.fill(random_values(*tested.input_type, 2));
        std::size_t takers = 0;
        for (const std::string& instance : operation.instances()) {
            const auto plan = tested.plan({.workspace_limit = 0, .instance = instance.c_str()});
            if (!plan) continue;
            ++takers;
            output.fill([](Long) { return 999; });
            EXPECT_TRUE(is_ok(plan->run({first.data(), second.data(), output.data()}, {}, nullptr)))
                << instance;
            const auto verdict = reference::verify(
                definition, {tested.input_type, first.data(), second.data()}, *tested.output_type,
                output.data(), {.arithmetic = reference::arithmetic_of(device().target)});
            EXPECT_TRUE(verdict.passed()) << instance << ": " << verdict.message();
        }
        return takers;
    }
};

TEST_F(FarOffsets, FastKernelsRebaseForEachBlockAndStep) {
    // A's steps along k, and B's and D's batches, each pass 2^32 elements. A tile stays within 1
    // GiB.
    const CompiledGemm& operation = gemm("gemm f16 crr");
    const GemmProblem problem{.m = 72,
                              .n = 40,
                              .k = 1100,
                              .lda = 1 << 22,
                              .ldd = 1 << 26,
                              .batch = 2,
                              .batch_stride_a = 128,
                              .batch_stride_b = Long{5} << 30};
    EXPECT_EQ(check(operation.bind(problem), operation), operation.instances().size());
}

TEST_F(FarOffsets, TheGeneralKernelTakesTilesThatSpanGigabytes) {
    const CompiledConv& operation = convolution("forward f16 nchw 2d");
    const ConvProblem<3> problem{.batch = 2,
                                 .in_channels = 8,
                                 .out_channels = 3,
                                 .input = {1, 5, 6},
                                 .filter = {1, 3, 3},
                                 .pad_before = {0, 1, 1},
                                 .pad_after = {0, 1, 1},
                                 .input_strides = {Long{9} << 30, Long{1} << 30, 0, 6, 1},
                                 .output_strides = {Long{7} << 31, Long{1} << 31, 0, 6, 1}};
    EXPECT_EQ(check(operation.bind(problem), operation), 1U);
}

}  // namespace
}  // namespace wavetile::test
