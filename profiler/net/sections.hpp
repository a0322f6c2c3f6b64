// The syntax of DNNMark's files and templates: sections of `key=value` lines.
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "wavetile/core/traits.hpp"

namespace wavetile::profiler::net {

/// Its members throw a `Failure` that starts with the file and the line.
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
    /// The value's position among `choices`, which spaces separate. The first is the default.
    int choice(std::string_view keys, std::string_view choices);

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

    std::string heading_;
    std::string source_;
    std::vector<Setting> settings_;
    /// With a space before each.
    std::string known_keys_;
};

/// `sizes` has values for placeholders, by their letters. The rest get DNNMark's defaults.
std::vector<Section> read_sections(std::istream& text, const std::string& file,
                                   const std::map<char, Long>& sizes);

}  // namespace wavetile::profiler::net
