// One entry as a JSON object on one line. Every later release must read what this one writes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "wavetile/runtime/json.hpp"
#include "wavetile/runtime/status.hpp"
#include "wavetile/tune/results_entry.hpp"

namespace wavetile::tune::detail {

inline constexpr int results_format = 1;
inline constexpr std::size_t longest_results_line = std::size_t{64} << 10;

/// The member that holds the format's version, and so tells these files from any others.
inline constexpr std::string_view format_member = R"("wavetile_tuning")";

/// JSON escapes the quotes in a string, so this is found only where a record starts.
inline constexpr std::string_view record_opening = R"({"wavetile_tuning":)";

/// Takes the known members from the parser's events. It builds no tree, so depth costs no stack.
class RecordReader {
public:
    using Json = nlohmann::json;

    bool start_object(std::size_t) { return enter(); }
    bool start_array(std::size_t) { return enter(); }
    bool end_object() { return leave(); }
    bool end_array() { return leave(); }
    bool key(std::string& name) {
        if (depth_ == 1) member_ = std::move(name);
        return true;
    }
    bool string(std::string& text) {
        if (is_at("device")) return keep(entry_.device, text);
        if (is_at("problem")) return keep(entry_.problem, text);
        if (is_at("solution")) return keep(entry_.solution, text);
        if (is_at("version")) return keep(entry_.version, text);
        return other_value();
    }
    bool number_float(double value, const std::string&) {
        if (is_at("wavetile_tuning")) return keep(format_, value);
        if (is_at("milliseconds")) return keep(milliseconds_, value);
        return other_value();
    }
    bool number_integer(Json::number_integer_t value) { return number_float(value, {}); }
    bool number_unsigned(Json::number_unsigned_t value) { return number_float(value, {}); }
    bool boolean(bool value) {
        return is_at("complete") ? keep(entry_.is_complete, value) : other_value();
    }
    bool null() { return other_value(); }
    bool binary(Json::binary_t&) { return false; }
    bool parse_error(std::size_t, const std::string&, const Json::exception&) { return false; }

    Result<Entry> result() {
        if (format_ > results_format) return Status::unsupported("its format is a later release's");
        if (format_ != results_format) return Status::invalid("it has no format version");
        if (entry_.device.empty()) return lacks("a name", "device");
        if (entry_.problem.empty()) return lacks("a name", "problem");
        if (entry_.solution.empty()) return lacks("a name", "solution");
        if (milliseconds_ < 0) return lacks("a number that is not negative", "milliseconds");
        if (is_completeness_unclear_) return lacks("true or false", "complete");
        entry_.milliseconds = milliseconds_;
        return std::move(entry_);
    }

private:
    static Status lacks(const char* what, const char* member) {
        return Status::invalid("\"{}\" must be {}", member, what);
    }
    template <class T>
    static bool keep(T& field, T& value) {
        field = std::move(value);
        return true;
    }
    bool is_at(const char* member) const { return depth_ == 1 && member_ == member; }
    bool other_value() {
        // Its default would pass a search that was cut short for a whole one.
        if (is_at("complete")) is_completeness_unclear_ = true;
        return true;
    }
    bool enter() {
        other_value();
        ++depth_;
        return true;
    }
    bool leave() {
        --depth_;
        return true;
    }

    Entry entry_;
    double format_ = 0;
    double milliseconds_ = -1;
    bool is_completeness_unclear_ = false;
    int depth_ = 0;
    std::string member_;
};

inline Result<Entry> parse_record(std::string_view record) {
    if (record.size() > longest_results_line) return Status::invalid("it is longer than 64 KiB");
    // Without this, millions of stray lines would each start the parser.
    if (record.find(format_member) == std::string_view::npos) {
        return Status::invalid("it is not a tuning result");
    }
    RecordReader reader;
    if (!nlohmann::json::sax_parse(record.begin(), record.end(), &reader)) {
        return Status::invalid("it is cut short, or is not valid JSON in UTF-8");
    }
    return reader.result();
}

/// The line is ASCII, so it survives whatever encoding an editor saves it in.
inline Result<std::string> format_record(const Entry& entry) {
    using Json = nlohmann::json;
    // NOLINTNEXTLINE(bugprone-exception-escape): with `replace`, bad text does not throw.
    const auto spelled = [](const Json& value) noexcept {
        return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
    };
    std::string line(record_opening);
    line += std::to_string(results_format);
    line += R"(,"device":)" + spelled(entry.device);
    line += R"(,"problem":)" + spelled(entry.problem);
    line += R"(,"solution":)" + spelled(entry.solution);
    line += R"(,"milliseconds":)" + spelled(entry.milliseconds);
    line += R"(,"complete":)" + spelled(entry.is_complete);
    line += R"(,"version":)" + spelled(entry.version) + '}';

    // The reader is the one judge of what is valid.
    const Result<Entry> read_back = parse_record(line);
    if (!read_back) return read_back.status();
    if (*read_back != entry) return Status::invalid("its text is not valid UTF-8");
    return line + '\n';
}

}  // namespace wavetile::tune::detail
