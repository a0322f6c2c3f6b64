// The MFMA layouts that kernels assume, and the emulator's own, against AMD's tables.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "wavetile/arch/mfma.hpp"

namespace wavetile::test {
namespace {

/// One line of a table: where an element of A, B or D is held.
struct TableEntry {
    char matrix;
    int lane;
    /// Among the lane's elements of that matrix.
    int element;
    int row;
    int column;
};

std::vector<TableEntry> read_table(const std::string& name, int input_bytes, int sum_bytes) {
    std::ifstream file(std::filesystem::path(std::getenv("WAVETILE_TEST_DATA")) / "matrix-layouts" /
                       (name + ".csv"));
    std::vector<TableEntry> entries;
    for (std::string line; std::getline(file, line);) {
        TableEntry entry{};
        int word = 0, within_word = 0, block = 0;
        std::ranges::replace(line, ',', ' ');
        std::istringstream fields(line);
        // This skips the heading. The caller counts the entries.
        if (!(fields >> entry.matrix >> entry.lane >> word >> within_word >> block >> entry.row >>
              entry.column)) {
            continue;
        }
        entry.element = word * 4 / (entry.matrix == 'D' ? sum_bytes : input_bytes) + within_word;
        entries.push_back(entry);
    }
    return entries;
}

template <Target target, Number Input>
void expect_layout(const std::string& table) {
    SCOPED_TRACE(table);
    constexpr int depth = arch::mfma_depth<Input>(target);
    using Kernel = arch::Mfma<Input, depth>;
    const auto entries = read_table(table, number_facts<Input>.bytes, sizeof(SumOf<Input>));
    ASSERT_EQ(static_cast<int>(entries.size()), Kernel::m * (2 * depth + Kernel::n));
    for (const auto& [matrix, lane, element, row, column] : entries) {
        const int at = Kernel::depth_group(lane) * Kernel::depth_per_lane + element;
        const auto assumed = matrix == 'A'   ? std::pair(Kernel::a_row(lane, 0), at)
                             : matrix == 'B' ? std::pair(at, Kernel::b_row(lane, 0))
                                             : std::pair(Kernel::sum_row(lane, element),
                                                         Kernel::sum_column(lane, element));
        ASSERT_EQ(assumed, std::pair(row, column)) << matrix << ", lane " << lane;
#if defined(WAVETILE_BACKEND_EMULATOR)
        using Model = detail::emulator::MfmaLayout<Kernel::m, depth, sizeof(SumOf<Input>)>;
        const auto holder = (matrix == 'A'   ? Model::a
                             : matrix == 'B' ? Model::b
                                             : Model::d)(row, column);
        ASSERT_EQ(std::pair(holder.lane, holder.element), std::pair(lane, element))
            << matrix << " at " << row << ", " << column;
#endif
    }
}

TEST(MfmaLayout, MatchesAmdsTables) {
    if (std::getenv("WAVETILE_TEST_DATA") == nullptr) {
        GTEST_SKIP() << "WAVETILE_TEST_DATA is not set";
    }
    expect_layout<Target::gfx908, f32>("cdna1__v_mfma_f32_32x32x2f32");
    expect_layout<Target::gfx908, f16>("cdna1__v_mfma_f32_32x32x8f16");
    expect_layout<Target::gfx908, bf16>("cdna1__v_mfma_f32_32x32x4bf16");
    expect_layout<Target::gfx908, i8>("cdna1__v_mfma_i32_32x32x8i8");
    expect_layout<Target::gfx90a, f32>("cdna2__v_mfma_f32_32x32x2f32");
    expect_layout<Target::gfx90a, f16>("cdna2__v_mfma_f32_32x32x8f16");
    expect_layout<Target::gfx90a, bf16>("cdna2__v_mfma_f32_32x32x8bf16_1k");
    expect_layout<Target::gfx90a, f64>("cdna2__v_mfma_f64_16x16x4f64");
    expect_layout<Target::gfx90a, i8>("cdna2__v_mfma_i32_32x32x8i8");
    expect_layout<Target::gfx942, f32>("cdna3__v_mfma_f32_32x32x2_f32");
    expect_layout<Target::gfx942, tf32>("cdna3__v_mfma_f32_32x32x4_xf32");
    expect_layout<Target::gfx942, f16>("cdna3__v_mfma_f32_32x32x8_f16");
    expect_layout<Target::gfx942, bf16>("cdna3__v_mfma_f32_32x32x8_bf16");
    expect_layout<Target::gfx942, f64>("cdna3__v_mfma_f64_16x16x4_f64");
    expect_layout<Target::gfx942, i8>("cdna3__v_mfma_i32_32x32x16_i8");
    expect_layout<Target::gfx942, e4m3_fnuz>("cdna3__v_mfma_f32_32x32x16_fp8_fp8");
    expect_layout<Target::gfx942, e5m2_fnuz>("cdna3__v_mfma_f32_32x32x16_bf8_bf8");
}

}  // namespace
}  // namespace wavetile::test
