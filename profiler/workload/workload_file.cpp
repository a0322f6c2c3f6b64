// Walks a file's lines, hands each to the reader that knows it, and merges what they find.
#include "workload/workload_file.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <unordered_map>

#include "host/failure.hpp"
#include "workload/command_search.hpp"
#include "workload/plain_text.hpp"
#include "workload/size_table.hpp"
#include "workload/tunable_op.hpp"

namespace wavetile::profiler {
namespace {

constexpr std::size_t longest_line = std::size_t{64} << 10U;
constexpr const char* line_too_long = "the line is longer than 64 KiB";
constexpr std::size_t most_workloads = 100'000;
constexpr Long most_errors_per_file = 100;

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

bool has_odd_quotes(std::string_view line) {
    return std::count(line.begin(), line.end(), '"') % 2 == 1;
}

bool is_comment_line(std::string_view line) {
    // A spreadsheet quotes a comment that holds its separator.
    if (line.starts_with('"')) line.remove_prefix(1);
    return line.starts_with('#') || line.starts_with("//") || line.starts_with("::") ||
           equal_ignoring_case(line.substr(0, 4), "rem ");
}

/// Takes off the mark by which sh, PowerShell or cmd carries a command on to the next line.
bool remove_continuation(std::string& line) {
    if (!line.ends_with('\\') && !line.ends_with(" `") && !line.ends_with(" ^")) return false;
    line.pop_back();
    return true;
}

class FileReader {
public:
    explicit FileReader(const TableDefaults& defaults) : defaults_(defaults) {}

    void read_path(const std::string& path) {
        name_ = printable(path);
        struct stat facts{};
        try {
            if (stat(path.c_str(), &facts) == 0) {
                if (S_ISDIR(facts.st_mode)) throw Failure("it is a directory");
                check_file_size(facts.st_size);
            }
            std::ifstream stream(path, std::ios::binary);
            if (!stream) throw Failure(std::generic_category().message(errno));
            read_stream(stream, path);
        } catch (const Failure& failure) {
            report_file(failure.what());
        }
    }

    void read_stream(std::istream& stream, const std::string& name) {
        name_ = printable(name);
        table_.reset();
        lines_taken_ = problems_ = bad_lines_ = 0;
        try {
            const std::string text = read_plain_text(stream);
            for (std::string_view rest = text; !rest.empty();) {
                read_next(rest);
                if (result_.entries.size() > most_workloads) {
                    throw Failure("there are more than " + std::to_string(most_workloads) +
                                  " different problems; reading stopped at line " +
                                  std::to_string(line_));
                }
            }
        } catch (const Failure& failure) {
            return report_file(failure.what());
        }
        if (bad_lines_ > most_errors_per_file) {
            report_file(std::to_string(bad_lines_) + " lines are bad; the first " +
                        std::to_string(most_errors_per_file) + " are shown");
        } else if (problems_ == 0 && bad_lines_ == 0) {
            report_file(
                "no convolution or GEMM was found: no command line, no TunableOp row, and no table "
                "whose header names m, n, k or w, h, c, n, k");
        }
    }

    WorkloadFile take_result() { return std::move(result_); }

private:
    void report_file(const std::string& message) {
        result_.errors.push_back({.file = name_, .message = printable(message)});
    }

    void report_line(const std::string& message) {
        if (++bad_lines_ > most_errors_per_file) return;
        result_.errors.push_back({.file = name_, .line = line_, .message = printable(message)});
    }

    std::string_view take_line(std::string_view& rest) {
        const std::string_view line = first_line(rest);
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        ++lines_taken_;
        return line;
    }

    /// Reads one line, or the several that one command is spread over.
    void read_next(std::string_view& rest) {
        const std::string_view whole_line = take_line(rest);
        line_ = lines_taken_;
        if (whole_line.size() > longest_line) return report_line(line_too_long);
        std::string line(trimmed(whole_line));
        if (line.empty() || is_comment_line(line)) return;
        if (!may_begin_command(line)) {
            if (!table_ || !has_odd_quotes(line)) return read_row(whole_line);
            return read_row_with_breaks(std::string(whole_line), rest);
        }

        while (remove_continuation(line) || begins_with_flag(trimmed(first_line(rest)))) {
            line += ' ';
            line += trimmed(take_line(rest));
        }
        if (line.size() > longest_line) return report_line(line_too_long);
        const std::vector<FoundCommand> commands = find_commands(line);
        for (const FoundCommand& command : commands) read_command(command);
        if (commands.empty()) read_row(whole_line);
    }

    /// A quoted cell may hold line breaks. The search for its end is short, in case it has none.
    void read_row_with_breaks(std::string row, std::string_view& rest) {
        const std::size_t closing = rest.substr(0, 1024).find('"');
        if (closing == std::string_view::npos) return report_line("a quotation mark is not closed");
        for (const std::size_t after = rest.size() - closing; rest.size() >= after;) {
            row += ' ';
            row += take_line(rest);
        }
        if (row.size() > longest_line) return report_line(line_too_long);
        if (has_odd_quotes(row)) return report_line("a quotation mark is not closed");
        read_row(row);
    }

    void read_command(const FoundCommand& command) {
        if (command.is_other_operation) {
            ++result_.other_operations;
            return;
        }
        // The same words can mean another problem when MIOpen logged them.
        std::string key = command.author == CommandAuthor::user ? "user " : "log ";
        for (const std::string& word : command.words) key += word + ' ';
        if (const auto known = known_commands_.find(key); known != known_commands_.end()) {
            for (const std::size_t position : known->second) count(position);
            return;
        }
        try {
            std::vector<std::size_t> positions;
            for (Request& request : parse_command(command.words, command.author)) {
                positions.push_back(add(std::move(request)));
            }
            if (known_commands_.size() < most_workloads) known_commands_[key] = positions;
        } catch (const Failure& failure) {
            report_line(failure.what());
        }
    }

    void read_row(std::string_view line) {
        const Row row = split_row(line, table_ ? table_->separator() : '\0');
        try {
            if (const std::optional<GemmWorkload> gemm = parse_tunable_op(row)) {
                add({.workload = *gemm});
            } else if (std::optional<SizeTable> table = SizeTable::from_header(row)) {
                table_ = std::move(table);
                if (!table_->fault().empty()) throw Failure(table_->fault());
            } else if (!row.cells.empty() && equal_ignoring_case(row.cells[0], "Validator")) {
                // A TunableOp file begins here, so the table has ended.
                table_.reset();
            } else if (table_ && table_->fault().empty()) {
                for (const Workload& workload : table_->workloads(row, defaults_)) {
                    add({.workload = workload});
                }
            }
        } catch (const Failure& failure) {
            report_line(failure.what());
        }
    }

    /// Gives the position of the request's entry.
    std::size_t add(Request request) {
        const auto [place, is_new] =
            positions_.try_emplace(describe(request.workload), result_.entries.size());
        if (is_new) {
            result_.entries.push_back(
                {.request = std::move(request), .origin = name_ + ":" + std::to_string(line_)});
        }
        count(place->second);
        return place->second;
    }

    void count(std::size_t position) {
        ++result_.entries[position].count;
        ++problems_;
    }

    const TableDefaults& defaults_;
    WorkloadFile result_;
    /// By `describe`.
    std::unordered_map<std::string, std::size_t> positions_;
    /// A log repeats a few commands very often, and each is parsed only once.
    std::unordered_map<std::string, std::vector<std::size_t>> known_commands_;

    // These are of the file that is being read.
    std::string name_;
    std::optional<SizeTable> table_;
    Long lines_taken_ = 0;
    /// Where the present command or row began.
    Long line_ = 0;
    Long problems_ = 0;
    Long bad_lines_ = 0;
};

}  // namespace

std::string ReadError::text() const {
    return file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + message;
}

WorkloadFile read_workloads(std::istream& stream, const std::string& name,
                            const TableDefaults& defaults) {
    FileReader reader(defaults);
    reader.read_stream(stream, name);
    return reader.take_result();
}

WorkloadFile read_workloads(std::span<const std::string> paths, const TableDefaults& defaults) {
    FileReader reader(defaults);
    for (const std::string& path : paths) reader.read_path(path);
    return reader.take_result();
}

}  // namespace wavetile::profiler
