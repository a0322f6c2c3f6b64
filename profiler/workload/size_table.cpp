// DeepBench-style tables: a header that names sizes, then one problem a row.
#include "workload/size_table.hpp"

#include <algorithm>

#include "host/failure.hpp"
#include "workload/conv_shape.hpp"
#include "workload/gemm_shape.hpp"

namespace wavetile::profiler {
namespace {

enum class Presence { optional, required };

struct TableColumn {
    const char* name;
    /// In lower case, with only their letters and digits.
    const char* spellings;
    Presence presence = Presence::optional;
};

constexpr TableColumn gemm_columns[] = {{"set", "set"},
                                        {"m", "m", Presence::required},
                                        {"n", "n", Presence::required},
                                        {"k", "k", Presence::required},
                                        {"a_t", "at transa atranspose"},
                                        {"b_t", "bt transb btranspose"},
                                        {"batch", "batch batchcount"}};

constexpr TableColumn conv_columns[] = {{"set", "set"},
                                        {"w", "w", Presence::required},
                                        {"h", "h", Presence::required},
                                        {"c", "c", Presence::required},
                                        {"n", "n", Presence::required},
                                        {"k", "k", Presence::required},
                                        {"filter_w", "filterw fw s", Presence::required},
                                        {"filter_h", "filterh fh r", Presence::required},
                                        {"pad_w", "padw"},
                                        {"pad_h", "padh"},
                                        {"stride_w", "stridew wstride"},
                                        {"stride_h", "strideh hstride"},
                                        {"dilation_w", "dilationw"},
                                        {"dilation_h", "dilationh"},
                                        {"groups", "groups g"}};

std::string letters_and_digits(const std::string& heading) {
    std::string key = lower_case(heading);
    std::erase_if(key, [](char letter) { return !is_alphanumeric(letter); });
    return key;
}

/// These columns are passed over. Any other unknown one is an error, since it might change the
/// problem.
bool is_remark_column(const std::string& key) {
    return key.empty() || key.starts_with("unnamed") ||
           is_one_of(key,
                     "id index row name label layer model network application source note notes "
                     "remark remarks comment comments description time timems timeusec ms us "
                     "gflops tflops");
}

/// Undoes a spreadsheet's formats: 1760.0, 1 760, 1'760, and 1,760 where commas are not decimal.
std::string plain_digits(std::string text, char separator) {
    const std::size_t point = text.find_last_of(separator == ';' ? ".," : ".");
    if (point != std::string::npos && is_one_of(text.substr(point + 1), "0 00")) text.erase(point);
    for (const char mark : std::string_view(separator == ';' ? " '" : " ',")) {
        const std::vector<std::string> groups = split(text, mark);
        const auto is_full = [](const std::string& group) { return group.size() == 3; };
        if (groups[0].size() <= 3 && std::all_of(groups.begin() + 1, groups.end(), is_full)) {
            std::erase(text, mark);
        }
    }
    return text;
}

}  // namespace

std::optional<SizeTable> SizeTable::from_header(const Row& header) {
    std::vector<std::string> keys;
    keys.reserve(header.cells.size());
    for (const std::string& heading : header.cells) keys.push_back(letters_and_digits(heading));
    const auto has = [&](const char* key) {
        return std::find(keys.begin(), keys.end(), key) != keys.end();
    };
    const bool is_conv = has("w") && has("h") && has("c");
    if (!has("n") || !has("k") || (!is_conv && !has("m"))) return std::nullopt;
    // These head the results in a BLAS benchmark's log, whose commands are read instead.
    if (has("rocblasgflops") || has("hipblasltgflops")) return std::nullopt;

    SizeTable table;
    table.width_ = keys.size();
    table.separator_ = header.separator;
    const auto columns = is_conv ? std::span<const TableColumn>(conv_columns)
                                 : std::span<const TableColumn>(gemm_columns);
    for (std::size_t position = 0; position < keys.size(); ++position) {
        const auto column = std::find_if(columns.begin(), columns.end(), [&](const auto& each) {
            return is_one_of(keys[position], each.spellings);
        });
        if (column != columns.end()) {
            if (table.positions_.emplace(column->name, position).second) continue;
            table.fault_ = std::string("the column ") + column->name + " appears twice";
        } else if (!is_remark_column(keys[position])) {
            // With only spaces between its words, the line is more likely a sentence.
            if (header.separator == ' ') return std::nullopt;
            table.fault_ = "the column " + echoed(header.cells[position]) +
                           " is not known; remove it, or call it notes";
        }
    }
    for (const TableColumn& column : columns) {
        if (column.presence == Presence::required && !table.positions_.contains(column.name)) {
            table.fault_ = std::string("the column ") + column.name + " is missing";
        }
    }
    return table;
}

std::string SizeTable::cell(const Row& row, const std::string& column) const {
    const std::size_t position = positions_.at(column);
    if (position >= row.cells.size() || row.cells[position].empty()) {
        throw Failure("the row has no value for " + column);
    }
    return row.cells[position];
}

Argument SizeTable::number(const Row& row, const std::string& column, Long absent) const {
    if (!positions_.contains(column)) return {.name = column, .value = absent};
    return whole_number(column, plain_digits(cell(row, column), row.separator));
}

Workload SizeTable::gemm(const Row& row, const ElementTypes& types) const {
    const auto order = [&](const std::string& column) {
        if (!positions_.contains(column)) return blas_order(false);
        const std::string word = plain_digits(cell(row, column), row.separator);
        // Every second word means transposed.
        return blas_order(chosen(column, word, "0 1 N T false true no yes") % 2 == 1);
    };
    return gemm_workload({.m = number(row, "m"),
                          .n = number(row, "n"),
                          .k = number(row, "k"),
                          .batch = number(row, "batch", 1),
                          .a = {.order = order("a_t")},
                          .b = {.order = order("b_t")}},
                         types);
}

std::vector<Workload> SizeTable::convolutions(const Row& row, const TableDefaults& defaults) const {
    const TensorLayout layout = defaults.order == ChannelOrder::channels_last
                                    ? TensorLayout::channels_last
                                    : TensorLayout::channels_first;
    ConvShape shape{.batch = number(row, "n"),
                    .in_channels = number(row, "c"),
                    .out_channels = number(row, "k"),
                    .groups = number(row, "groups", 1),
                    .input_layout = layout,
                    .filter_layout = layout,
                    .output_layout = layout};
    for (const std::string axis : {"h", "w"}) {
        shape.axes.push_back({.input = number(row, axis),
                              .filter = number(row, "filter_" + axis),
                              .stride = number(row, "stride_" + axis, 1),
                              .dilation = number(row, "dilation_" + axis, 1),
                              .pad_before = number(row, "pad_" + axis),
                              .pad_after = number(row, "pad_" + axis)});
    }

    const std::string set = positions_.contains("set") ? cell(row, "set") : "inference";
    const bool is_training = lower_case(set).starts_with("train");
    if (!is_training && !lower_case(set).starts_with("infer")) {
        throw Failure("set is " + echoed(set) + ", but must begin with training or inference");
    }
    std::vector<Workload> result = {conv_workload(shape, ConvDirection::forward, defaults.types)};
    if (is_training) {
        result.emplace_back(conv_workload(shape, ConvDirection::backward_data, defaults.types));
        result.emplace_back(conv_workload(shape, ConvDirection::backward_weight, defaults.types));
    }
    return result;
}

std::vector<Workload> SizeTable::workloads(const Row& row, const TableDefaults& defaults) const {
    const auto count_cells = [&](const auto& matches) {
        return std::count_if(row.cells.begin(), row.cells.end(), matches);
    };
    const auto filled = count_cells([](const std::string& text) { return !text.empty(); });
    const auto numbers = count_cells([](const std::string& text) {
        return !text.empty() && std::all_of(text.begin(), text.end(), is_digit);
    });
    const auto worded = count_cells([](const std::string& text) {
        return std::any_of(text.begin(), text.end(), is_alphanumeric);
    });
    // A caption, a footer or a rule is no attempt at a problem.
    const bool is_sentence = row.separator == ' ' && separator_ != ' ' && numbers < 3;
    if (worded == 0 || (filled == 1 && numbers == 0) || is_sentence) return {};
    if (is_one_of(letters_and_digits(row.cells[0]), "total totals sum average mean")) return {};

    if (row.cells.size() > width_) {
        throw Failure("the row has " + std::to_string(row.cells.size()) +
                      " cells, but the header has " + std::to_string(width_));
    }
    if (positions_.contains("m")) return {gemm(row, defaults.types)};
    return convolutions(row, defaults);
}

}  // namespace wavetile::profiler
