// The MFMA and WMMA layouts that kernels assume, and the emulator's own, against AMD's tables.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "wavetile/arch/matrix_instruction.hpp"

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

std::ifstream open_table(const std::string& name) {
    return std::ifstream{std::filesystem::path(std::getenv("WAVETILE_TEST_DATA")) /
                         "matrix-layouts" / (name + ".csv")};
}

/// From the index, whose sixth column it is.
int cycles_of(const std::string& table) {
    std::ifstream index = open_table("index");
    for (std::string line; std::getline(index, line);) {
        if (line.find(table + ".csv") == std::string::npos) continue;
        std::istringstream fields(line);
        std::string field;
        for (int column = 0; column < 6; ++column) std::getline(fields, field, ',');
        return std::stoi(field);
    }
    return -1;
}

std::vector<TableEntry> read_table(const std::string& name, int input_bytes, int sum_bytes) {
    std::ifstream file = open_table(name);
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
    using Kernel = InstructionFor<target, Input>;
    constexpr auto facts = detail::arch::instruction_facts<Input>(target, Multiply::matrix_core);
    EXPECT_EQ(facts.cycles, cycles_of(table));
    const auto entries = read_table(table, number_facts<Input>.bytes, sizeof(SumOf<Input>));
    ASSERT_EQ(static_cast<int>(entries.size()),
              Kernel::wave_size * (2 * Kernel::depth_per_lane + Kernel::sums_per_lane));

    // A kernel may number the depth in any way, as long as A and B and all lanes agree.
    std::map<int, int> true_depths;
    for (const auto& [matrix, lane, element, row, column] : entries) {
        SCOPED_TRACE(testing::Message() << matrix << ", lane " << lane << ", element " << element);
        if (matrix == 'D') {
            ASSERT_EQ(std::pair(Kernel::sum_row(lane, element), Kernel::sum_column(lane, element)),
                      std::pair(row, column));
        } else {
            const auto [own_row, depth] =
                matrix == 'A' ? std::pair(row, column) : std::pair(column, row);
            ASSERT_EQ((matrix == 'A' ? Kernel::a_row : Kernel::b_row)(lane, 0), own_row);
            const int assumed = Kernel::depth_group(lane) * Kernel::depth_per_lane + element;
            ASSERT_EQ(true_depths.try_emplace(assumed, depth).first->second, depth);
        }
#if defined(WAVETILE_BACKEND_EMULATOR)
        using Model = typename Kernel::Model;
        const auto holder = (matrix == 'A'   ? Model::a
                             : matrix == 'B' ? Model::b
                                             : Model::d)(row, column);
        const bool is_repeat = target == Target::gfx1100 && matrix != 'D';
        ASSERT_EQ(std::pair(holder.lane, holder.element),
                  std::pair(is_repeat ? lane % 16 : lane, element));
#endif
    }
    EXPECT_EQ(static_cast<int>(true_depths.size()), facts.depth);
}

TEST(MatrixLayout, MatchesAmdsTables) {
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
    expect_layout<Target::gfx1100, f16>("rdna3__v_wmma_f32_16x16x16_f16");
    expect_layout<Target::gfx1100, bf16>("rdna3__v_wmma_f32_16x16x16_bf16");
    expect_layout<Target::gfx1100, i8>("rdna3__v_wmma_i32_16x16x16_iu8");
    expect_layout<Target::gfx1201, f16>("rdna4__v_wmma_f32_16x16x16_f16");
    expect_layout<Target::gfx1201, bf16>("rdna4__v_wmma_f32_16x16x16_bf16");
    expect_layout<Target::gfx1201, i8>("rdna4__v_wmma_i32_16x16x16_iu8");
}

}  // namespace
}  // namespace wavetile::test
