#include "net/sections.hpp"

#include <set>
#include <utility>

#include "host/failure.hpp"
#include "workload/plain_text.hpp"
#include "workload/text.hpp"

namespace wavetile::profiler::net {

namespace {

/// Fills a template's `$N`, `${N}` and their like, as DNNMark's wrapper script does.
class Placeholders {
public:
    explicit Placeholders(const std::map<char, Long>& sizes) {
        for (const auto& [letter, size] : sizes) {
            values_[std::string(1, lower_case(letter))] = std::to_string(size);
        }
    }

    /// One that is unknown stays, for the setting that has it to complain of or to ignore.
    std::string filled(std::string_view line) {
        std::string result;
        for (std::size_t start = 0; (start = line.find('$')) != std::string_view::npos;) {
            const bool has_braces = line.substr(start).starts_with("${");
            const std::size_t first = start + (has_braces ? 2 : 1);
            std::size_t end = first;
            while (end < line.size() && is_identifier(line.substr(end, 1))) ++end;
            const auto known = values_.find(lower_case(line.substr(first, end - first)));
            if (known == values_.end() || (has_braces && !line.substr(end).starts_with('}'))) {
                result += line.substr(0, end);
            } else {
                result.append(line.substr(0, start)).append(known->second);
                used_.insert(known->first);
                if (has_braces) ++end;
            }
            line.remove_prefix(end);
        }
        return result.append(line);
    }

    bool has_filled(char letter) const {
        return used_.contains(std::string(1, lower_case(letter)));
    }

private:
    std::map<std::string, std::string> values_{
        {"n", "64"}, {"c", "3"}, {"h", "32"}, {"w", "32"},        {"k", "128"},
        {"s", "3"},  {"u", "1"}, {"p", "1"},  {"cudnn_cbfa", ""}, {"cudnn_cbda", ""}};
    std::set<std::string> used_;
};

/// A `#` within a word belongs to it, since names may have one.
std::string_view without_comment(std::string_view line) {
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i] == '#' && (i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t')) {
            return line.substr(0, i);
        }
    }
    return line;
}

}  // namespace

Section::Section(std::string heading, std::string source)
    : heading_(std::move(heading)), source_(std::move(source)) {}

void Section::add(std::string key, std::string value, std::string source) {
    settings_.push_back({std::move(key), std::move(value), std::move(source)});
}

template <class Value, class Parse>
Value Section::last_of(std::string_view keys, Value value, const Parse& parse) {
    for (const std::string& key : split(keys, ' ')) {
        if (!is_one_of(key, trimmed(known_keys_))) known_keys_ += ' ' + key;
    }
    for (const Setting& setting : settings_) {
        if (!is_one_of(setting.key, keys)) continue;
        try {
            value = parse(lower_case(setting.key), setting.value);
        } catch (const Failure& failure) {
            throw Failure(setting.source + ": " + failure.what());
        }
    }
    return value;
}

std::string Section::text(std::string_view keys) {
    return last_of(keys, std::string(),
                   [](const std::string& /*key*/, const std::string& value) { return value; });
}

Long Section::whole(std::string_view keys, Long otherwise, Long least, Long most) {
    return last_of(keys, otherwise, [&](const std::string& key, const std::string& value) {
        return whole_number(key, value, least, most).value;
    });
}

double Section::real(std::string_view keys, double otherwise, double least, double most) {
    return last_of(keys, otherwise, [&](const std::string& key, const std::string& value) {
        const double number = real_number(key, value);
        if (least <= number && number <= most) return number;
        throw Failure(key + " is " + real_text(number) + ", but must be at " +
                      (number < least ? "least " + real_text(least) : "most " + real_text(most)));
    });
}

int Section::position_among(std::string_view keys, std::string_view words) {
    return last_of(keys, 0, [&](const std::string& key, const std::string& value) {
        return chosen(key, value, words);
    });
}

void Section::fail(const std::string& cause, std::string_view key) const {
    const std::string* place = &source_;
    for (const Setting& setting : settings_) {
        if (equal_ignoring_case(setting.key, key)) place = &setting.source;
    }
    throw Failure(*place + ": " + cause);
}

void Section::check_keys() const {
    for (const Setting& setting : settings_) {
        if (is_one_of(setting.key, trimmed(known_keys_))) continue;
        throw Failure(setting.source + ": [" + heading_ + "] has no key " + echoed(setting.key) +
                      "; its keys are:" + known_keys_);
    }
}

std::vector<Section> read_sections(std::istream& text, const std::string& file,
                                   const std::map<char, Long>& sizes) {
    std::vector<std::string> lines;
    try {
        lines = split(read_plain_text(text), '\n');
    } catch (const Failure& failure) {
        throw Failure(file + ": " + failure.what());
    }

    Placeholders placeholders(sizes);
    std::vector<Section> sections;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string filled = placeholders.filled(without_comment(lines[i]));
        const std::string_view line = trimmed(filled);
        const std::string source = file + ':' + std::to_string(i + 1);
        const std::size_t equals = line.find('=');
        if (line.starts_with('[') && line.ends_with(']')) {
            sections.emplace_back(std::string(trimmed(line.substr(1, line.size() - 2))), source);
        } else if (line.empty() || sections.empty()) {
            continue;
        } else if (equals == std::string_view::npos) {
            throw Failure(source + ": " + echoed(line) + " is neither [Section] nor key=value");
        } else {
            sections.back().add(std::string(trimmed(line.substr(0, equals))),
                                std::string(trimmed(line.substr(equals + 1))), source);
        }
    }
    // Unlike N, C, H and W, these act only through a placeholder.
    for (const char letter : {'K', 'S', 'U', 'P'}) {
        if (sizes.contains(letter) && !placeholders.has_filled(letter)) {
            throw Failure(file + ": an option gives a value for $" + letter +
                          ", but the file has no such placeholder");
        }
    }
    return sections;
}

}  // namespace wavetile::profiler::net
