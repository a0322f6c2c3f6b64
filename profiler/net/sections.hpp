// The syntax of DNNMark's files and templates: sections of `key=value` lines.
#pragma once

#include <initializer_list>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wavetile/core/traits.hpp"

namespace wavetile::profiler::net {

/// A heading and the settings under it. Its members throw a `Failure` that starts with the file and
/// the line.
class Section {
public:
    Section(std::string heading, std::string source);

    const std::string& heading() const { return heading_; }
    /// "file:line"
    const std::string& source() const { return source_; }
    void add(std::string key, std::string value, std::string source);

    // Each of these gives the last value of any of `keys`, which spaces separate, or `otherwise`.

    std::string text(std::string_view keys);
    Long whole(std::string_view keys, Long otherwise, Long least, Long most);
    double real(std::string_view keys, double otherwise, double least, double most);
    /// `choices` has each word that the file may give, and its meaning. The first is the default.
    template <class Value>
    Value choice(std::string_view keys,
                 std::initializer_list<std::pair<const char*, Value>> choices) {
        std::string words;
        for (const auto& one : choices) words.append(words.empty() ? "" : " ").append(one.first);
        return choices.begin()[position_among(keys, words)].second;
    }
    /// `true`, which is the default, or `false`.
    bool flag(std::string_view keys) { return position_among(keys, "true false") == 0; }

    /// At the line that last set `key`, or else at the heading.
    [[noreturn]] void fail(const std::string& cause, std::string_view key = {}) const;
    /// Fails on a key that none of the readers above has asked for.
    void check_keys() const;

private:
    struct Setting {
        std::string key;
        std::string value;
        std::string source;
    };

    template <class Value, class Parse>
    Value last_of(std::string_view keys, Value value, const Parse& parse);
    int position_among(std::string_view keys, std::string_view words);

    std::string heading_;
    std::string source_;
    std::vector<Setting> settings_;
    /// Those that the readers have asked for, with a space before each.
    std::string known_keys_;
};

/// `sizes` has values for placeholders, by their letters. The rest get DNNMark's defaults.
std::vector<Section> read_sections(std::istream& text, const std::string& file,
                                   const std::map<char, Long>& sizes);

}  // namespace wavetile::profiler::net
