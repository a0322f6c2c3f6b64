// Prints where the host's compiler puts the members of the kernels' jobs, as lines of a name and
// an offset in bytes.
#include <cstddef>
#include <cstdio>

#include "wavetile/kernel/arguments.hpp"

namespace {

namespace detail = wavetile::detail;

void print(const char* name, const char* member, std::size_t offset) {
    std::printf("%s.%s %zu\n", name, member, offset);
}

template <class Matrix>
void print_matrix(const char* name, std::size_t start) {
    const Matrix matrix{};
    const auto offset_of = [&](const auto& member) {
        return start +
               (reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&matrix));
    };
    print(name, "data", offset_of(matrix.data));
    print(name, "rows", offset_of(matrix.map.sides[detail::row_side].indexer.length));
    print(name, "columns", offset_of(matrix.map.sides[detail::column_side].indexer.length));
    if constexpr (requires { matrix.partial_sums; }) {
        print(name, "partial_sums", offset_of(matrix.partial_sums));
    }
}

}  // namespace

int main() {
    using wavetile::GlobalMatrix;
    print_matrix<GlobalMatrix>("gemm.a", offsetof(detail::LoadingJob, a));
    print_matrix<GlobalMatrix>("gemm.b", offsetof(detail::LoadingJob, b));
    print_matrix<detail::Output>("gemm.output", offsetof(detail::LoadingJob, output));
    print("gemm", "end", sizeof(detail::LoadingJob));
    print_matrix<detail::Output>("add_parts.output", offsetof(detail::AddPartsJob, output));
    print("add_parts", "end", sizeof(detail::AddPartsJob));
}
