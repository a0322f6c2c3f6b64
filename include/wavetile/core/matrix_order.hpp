// Which way a matrix lies in memory, as a value and as a template argument.
#pragma once

namespace wavetile {

enum class MatrixOrder { row_major, column_major };

struct RowMajor {
    static constexpr MatrixOrder order = MatrixOrder::row_major;
};
struct ColumnMajor {
    static constexpr MatrixOrder order = MatrixOrder::column_major;
};

namespace detail {
constexpr MatrixOrder transposed(MatrixOrder order) {
    return order == MatrixOrder::row_major ? MatrixOrder::column_major : MatrixOrder::row_major;
}
}  // namespace detail

}  // namespace wavetile
