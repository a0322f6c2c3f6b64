// A one-block product written from the tile primitives: it is right with each target's instruction,
// and wrong once it is broken on purpose.
#include "support/device.hpp"
#include "wavetile/reference.hpp"
#include "wavetile/tiles.hpp"

namespace wavetile::test {

constexpr int tile_side = 64;
template <class Instruction>
constexpr int depth_for = max(32, Instruction::depth_groups* Instruction::depth_per_lane);

template <class Instruction, bool has_barrier = true>
struct TileProduct {
    using T = StorageOf<typename Instruction::Input>;
    static constexpr int tile_depth = depth_for<Instruction>;
    using Lds = OperandTile<T, tile_side, tile_depth>;
    struct Arguments {
        GlobalMatrix a;
        GlobalMatrix b;
        typename Instruction::Sum* d;
    };
    static constexpr int wave_size = Instruction::wave_size;
    static constexpr int threads = 2 * wave_size;
    static constexpr int lds_bytes = 2 * Lds::bytes;

    WAVETILE_HOST_DEVICE static constexpr bool runs_on(Target target) {
        return Instruction::runs_on(target);
    }

    WAVETILE_DEVICE static void run(const Arguments& arguments, Byte* memory) {
        const Lds a(memory), b(memory + Lds::bytes);
        copy<MatrixOrder::row_major>(arguments.a, a);
        copy<MatrixOrder::column_major>(arguments.b, b);
        if constexpr (has_barrier) arch::block_barrier();

        const int first_row = arch::wave_index<wave_size>() * 32;
        SumTile<Instruction, 32, tile_side> sums{};
        multiply_add(sums, a.template rows_from<32>(first_row), b);
        sums.for_each(arch::lane_index<wave_size>(), [&](int row, int column, auto sum) {
            arguments.d[(first_row + row) * tile_side + column] = sum;
        });
    }

    template <MatrixOrder order>
    WAVETILE_DEVICE static void copy(const GlobalMatrix& matrix, const Lds& lds) {
        constexpr CopyPlan plan{.rows = tile_side,
                                .columns = tile_depth,
                                .threads = threads,
                                .wave_size = wave_size,
                                .order = order,
                                .vector = 2};
        TileLoader<T, plan> loader(matrix, /*first_row=*/0);
        loader.load(/*step=*/0);
        loader.store_to(lds);
    }
};

/// An instruction whose sums are assumed to lie in the neighbouring lanes' rows.
template <class Instruction>
struct WithWrongLayout : Instruction {
    WAVETILE_HOST_DEVICE static constexpr int sum_row(int lane, int i) {
        return Instruction::sum_row(lane ^ Instruction::wave_size / 2, i);
    }
};

namespace {

template <class Instruction, bool has_barrier = true>
testing::AssertionResult product_is_right() {
    using Input = typename Instruction::Input;
    using Sum = typename Instruction::Sum;
    constexpr int tile_depth = depth_for<Instruction>;
    std::vector<StorageOf<Input>> values(2 * tile_side * tile_depth);
    reference::fill(values.data(), static_cast<Long>(values.size()),
                    reference::UniformInteger{.low = -4, .high = 4});
    const DeviceVector on_device(values);
    const DeviceVector<Sum> d(tile_side * tile_side);
    constexpr int half = tile_side * tile_depth;
    const Status status = launch<TileProduct<Instruction, has_barrier>>(
        {global_matrix(on_device.data(), packed(tile_side, tile_depth)),
         global_matrix(on_device.data() + half, packed(tile_depth, tile_side) | permute<1, 0>()),
         d.data()},
        1);
    // RDNA 3's emulated WMMA stops the launch when a race makes its half waves differ.
    if (std::string(status.message()).find("different factors") != std::string::npos) {
        return testing::AssertionFailure() << status;
    }
    require(status);
    const auto definition = reference::gemm({tile_side, tile_side, tile_depth},
                                            {RowMajor::order, RowMajor::order, RowMajor::order});
    return testing::AssertionResult(
        reference::verify(definition, reference::inputs<Input>(values.data(), values.data() + half),
                          d.download().data())
            .passed());
}

/// Calls `test` with the device's target as a constant.
template <int built = 0>
void on_this_target(auto test) {
    if constexpr (built == detail::built_targets.size()) {
        FAIL() << "this test was not built for the device";
    } else if (device().target == detail::built_targets[built]) {
        test(std::integral_constant<Target, detail::built_targets[built]>{});
    } else {
        on_this_target<built + 1>(test);
    }
}

template <Target target, class... Inputs>
void expect_right_products() {
    const auto expect_right = [](const testing::AssertionResult& is_right, const char* type) {
        EXPECT_TRUE(is_right) << type;
    };
    (expect_right(product_is_right<InstructionFor<target, Inputs>>(), number_facts<Inputs>.name),
     ...);
}

TEST(Tiles, MultiplyEveryType) {
    on_this_target([]<Target target>(std::integral_constant<Target, target>) {
        expect_right_products<target, f16, bf16, f32, tf32, f64, i8, e4m3, e5m2, e4m3_fnuz,
                              e5m2_fnuz>();
    });
}

TEST(Tiles, TakeOnlyViewsThatTheyCanFollow) {
    const auto is_taken = []<class View>(const View& /*view*/) {
        return detail::PlainMatrix<View>;
    };
    EXPECT_TRUE(is_taken(packed(2, 8, 8) | slice<1>(7, 4, -2) | permute<0, 2, 1>()));
    EXPECT_TRUE(is_taken(packed(64) | window<0>(8)));
    EXPECT_FALSE(is_taken(packed(8, 8) | pad<0>(1, 1)));
    EXPECT_FALSE(is_taken(packed(2, 4, 8) | merge(dims<1, 0>, dims<2>)));
    EXPECT_FALSE(is_taken(packed(2, 4, 8) | merge(dims<1>, dims<0, 2>)));
    EXPECT_FALSE(is_taken(packed(2, 3, 4, 8) | merge(dims<1, 0>, dims<2>, dims<3>)));
    EXPECT_FALSE(is_taken(packed(8, 8) | swizzle<0, SwizzlePattern{.chunk = 2, .phases = 4}>()));
}

TEST(Tiles, TheEmulatorChecksThatAMatrixSuitsItsLoader) {
    if (!device().is_emulated) GTEST_SKIP() << "a GPU does not check";
    on_this_target([]<Target target>(std::integral_constant<Target, target>) {
        using Product = TileProduct<InstructionFor<target, f16>>;
        const DeviceVector<f16> values(4 * tile_side * tile_side);
        const DeviceVector<float> d(tile_side * tile_side);
        const auto with_a = [&](Long row_stride, Long columns, Long column_stride) {
            const auto a = strided(axis(Long{tile_side}, row_stride), axis(columns, column_stride));
            const auto b = packed(tile_side, tile_side) | permute<1, 0>();
            return launch<Product>(
                {global_matrix(values.data(), a), global_matrix(values.data(), b), d.data()}, 1);
        };
        EXPECT_TRUE(is_ok(with_a(64, 30, 1)));
        EXPECT_TRUE(fails_with(with_a(64, 31, 1), StatusCode::runtime_error, "whole vectors"));
        EXPECT_TRUE(fails_with(with_a(64, 30, 2), StatusCode::runtime_error, "contiguous"));
        EXPECT_TRUE(fails_with(with_a(1 << 24, 30, 1), StatusCode::runtime_error, "1 GiB"));
    });
}

TEST(Tiles, AWrongLaneLayoutIsCaught) {
    on_this_target([]<Target target>(std::integral_constant<Target, target>) {
        EXPECT_FALSE((product_is_right<WithWrongLayout<InstructionFor<target, f16>>>()));
    });
}

TEST(Tiles, ADroppedBarrierIsCaught) {
    if (!device().is_emulated) GTEST_SKIP() << "on a GPU the race is only sometimes lost";
    on_this_target([]<Target target>(std::integral_constant<Target, target>) {
        EXPECT_FALSE((product_is_right<InstructionFor<target, f16>, false>()));
    });
}

}  // namespace
}  // namespace wavetile::test
