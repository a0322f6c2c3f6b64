// The entries that a results file's text holds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wavetile/runtime/sorted_map.hpp"
#include "wavetile/tune/results_entry.hpp"
#include "wavetile/tune/results_format.hpp"

namespace wavetile::tune::detail {

using EntryMap = wavetile::detail::SortedMap<std::pair<std::string, std::string>, Entry>;

inline void replace_entry(EntryMap& entries, Entry entry) {
    Entry& slot = entries[{entry.device, entry.problem}];
    slot = std::move(entry);
}

class ResultsTable {
public:
    static constexpr std::size_t most_skipped_lines = 1000;

    /// Gives false, and holds nothing, if `text` is plainly something else. Of a text that has
    /// only grown since the last call, just the new lines are parsed.
    bool update(std::string_view text) {
        const std::hash<std::string_view> hash;
        const bool has_only_grown = size_ > 0 && size_ <= text.size() && text[size_ - 1] == '\n' &&
                                    hash(text.substr(0, size_)) == hash_;
        if (!has_only_grown) *this = {};
        if (!could_be_results(text)) {
            *this = {};
            return false;
        }
        for (std::string_view rest = text.substr(size_); !rest.empty();) read_line(take_line(rest));
        size_ = text.size();
        hash_ = hash(text);
        return true;
    }

    const EntryMap& entries() const { return entries_; }
    const std::vector<SkippedLine>& skipped() const { return skipped_; }

private:
    static constexpr std::size_t none = std::string_view::npos;

    /// Removes the first line from `rest`, and gives what it says: nothing, for a comment.
    static std::string_view take_line(std::string_view& rest) {
        const char* const first = rest.data();
        const char* const last = first + rest.size();
        const char* end = first;
        while (end != last && *end != '\n' && *end != '\r') ++end;
        std::string_view line(first, end - first);
        rest.remove_prefix(line.size());
        if (rest.starts_with('\r')) rest.remove_prefix(1);
        if (rest.starts_with('\n')) rest.remove_prefix(1);

        // Joining files leaves byte-order marks on later lines too.
        if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
        line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
        const bool is_comment = line.starts_with('#') || line.starts_with("//");
        // Ctrl-Z ends the files that Windows' `copy` joins.
        return is_comment || line == "\x1A" ? std::string_view{} : line;
    }

    /// With no record at all, it may still be what is left of first writes that were cut short.
    /// Some file systems fill those with zeros.
    static bool could_be_results(std::string_view text) {
        if (text.find(format_member) != none) return true;
        if (text.size() > longest_results_line) return false;
        while (!text.empty()) {
            const std::string_view line = take_line(text);
            const std::string_view written = line.substr(0, line.find_last_not_of('\0') + 1);
            if (!record_opening.starts_with(written)) return false;
        }
        return true;
    }

    /// Joining files puts two records on a line if the first file has no final newline.
    void read_line(std::string_view line) {
        ++lines_;
        while (!line.empty()) {
            const std::string_view record = line.substr(0, line.find(record_opening, 1));
            line.remove_prefix(record.size());
            if (Result<Entry> entry = parse_record(record)) {
                replace_entry(entries_, *std::move(entry));
            } else if (skipped_.size() < most_skipped_lines &&
                       (skipped_.empty() || skipped_.back().number != lines_)) {
                skipped_.push_back({.number = lines_, .reason = entry.status().message()});
            }
        }
    }

    EntryMap entries_;
    std::vector<SkippedLine> skipped_;
    Long lines_ = 0;
    std::size_t size_ = 0;
    std::size_t hash_ = 0;
};

}  // namespace wavetile::tune::detail
