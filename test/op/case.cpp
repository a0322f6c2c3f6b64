#include "op/case.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace wavetile::test {

namespace {

template <class Entry>
const Entry& named(const std::vector<Entry>& entries, std::string_view name) {
    const auto found = std::ranges::find(entries, name, &Entry::name);
    if (found == entries.end()) {
        throw std::invalid_argument("the suite does not compile " + std::string(name));
    }
    return *found;
}

template <int count>
std::ostream& operator<<(std::ostream& out, const Array<Long, count>& values) {
    for (int i = 0; i < count; ++i) out << (i == 0 ? "{" : ", ") << values[i];
    return out << '}';
}

}  // namespace

std::vector<CompiledConv>& compiled_convolutions() {
    static std::vector<CompiledConv> list;
    return list;
}

std::vector<CompiledGemm>& compiled_gemms() {
    static std::vector<CompiledGemm> list;
    return list;
}

const CompiledConv& convolution(std::string_view name) {
    return named(compiled_convolutions(), name);
}
const CompiledGemm& gemm(std::string_view name) { return named(compiled_gemms(), name); }

// As initialisers, so that a failing problem can be pasted into a test.

std::string describe(const ConvProblem<3>& problem) {
    std::ostringstream text;
    text << "{.batch = " << problem.batch << ", .in_channels = " << problem.in_channels
         << ", .out_channels = " << problem.out_channels << ", .groups = " << problem.groups
         << ", .input = " << problem.input << ", .filter = " << problem.filter
         << ", .stride = " << problem.stride << ", .dilation = " << problem.dilation
         << ", .pad_before = " << problem.pad_before << ", .pad_after = " << problem.pad_after
         << ", .flip_filter = " << std::boolalpha << problem.flip_filter
         << ", .input_strides = " << problem.input_strides
         << ", .filter_strides = " << problem.filter_strides
         << ", .output_strides = " << problem.output_strides << '}';
    return text.str();
}

std::string describe(const GemmProblem& problem) {
    std::ostringstream text;
    const auto field = [&](const char* name, Long value) {
        if (value != packed_stride) text << ", ." << name << " = " << value;
    };
    text << "{.m = " << problem.m;
    field("n", problem.n);
    field("k", problem.k);
    field("lda", problem.lda);
    field("ldb", problem.ldb);
    field("ldd", problem.ldd);
    field("batch", problem.batch);
    field("batch_stride_a", problem.batch_stride_a);
    field("batch_stride_b", problem.batch_stride_b);
    field("batch_stride_d", problem.batch_stride_d);
    return text.str() + '}';
}

}  // namespace wavetile::test
