// Words and numbers in text that a user wrote, and how messages quote them.
#include "workload/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "host/failure.hpp"
#include "host/parsed_number.hpp"
#include "host/utf8.hpp"

namespace wavetile::profiler {
namespace {

/// `from_chars` takes no plus sign.
std::string_view without_plus(std::string_view text) {
    return text.size() > 1 && text[0] == '+' && text[1] != '-' ? text.substr(1) : text;
}

int position_among(std::string_view word, std::string_view names) {
    for (int position = 0; !names.empty(); ++position) {
        const std::size_t length = std::min(names.find(' '), names.size());
        if (equal_ignoring_case(word, names.substr(0, length))) return position;
        names.remove_prefix(std::min(length + 1, names.size()));
    }
    return -1;
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) letter = lower_case(letter);
    return result;
}

bool equal_ignoring_case(std::string_view first, std::string_view second) {
    return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                      [](char one, char other) { return lower_case(one) == lower_case(other); });
}

bool is_identifier(std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [](char letter) {
        return is_alphanumeric(letter) || letter == '_';
    });
}

std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t");
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> pieces(1);
    for (const char letter : text) {
        if (letter == separator) {
            pieces.emplace_back();
        } else {
            pieces.back() += letter;
        }
    }
    return pieces;
}

bool is_one_of(std::string_view word, std::string_view names) {
    return position_among(word, names) >= 0;
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const Character character = first_character(text);
        result += character.is_printable() ? text.substr(0, character.length) : "?";
        text.remove_prefix(character.length);
    }
    return result;
}

std::string echoed(std::string_view text) {
    constexpr std::size_t longest = 60;
    return "'" + printable(text.substr(0, longest)) + (text.size() > longest ? "...'" : "'");
}

std::string real_text(double value) {
    std::array<char, 32> letters{};
    // Adding zero turns -0 into 0.
    return {letters.data(),
            std::to_chars(letters.data(), letters.data() + letters.size(), value + 0.0).ptr};
}

Argument whole_number(const std::string& name, std::string_view text, Long least, Long most) {
    const std::string digits(without_plus(text));
    const char* const end = digits.data() + digits.size();
    Long value = 0;
    const auto parsed = std::from_chars(digits.data(), end, value);
    if (parsed.ec == std::errc::invalid_argument || parsed.ptr != end) {
        throw Failure(name + " is " + echoed(text) + ", which is not a whole number");
    }
    const bool overflows = parsed.ec == std::errc::result_out_of_range;
    if (!overflows && least <= value && value <= most) return {.name = name, .value = value};
    const bool is_low = overflows ? digits[0] == '-' : value < least;
    throw Failure(name + " is " + (overflows ? echoed(text) : std::to_string(value)) +
                  ", but must be at " + (is_low ? "least " : "most ") +
                  std::to_string(is_low ? least : most));
}

double real_number(const std::string& name, std::string_view text) {
    const auto value = parsed_number<double>(without_plus(text));
    if (value && std::isfinite(*value)) return *value;
    throw Failure(name + " is " + echoed(text) + ", which is not a finite number");
}

int chosen(const std::string& name, std::string_view text, std::string_view choices) {
    const int position = position_among(text, choices);
    if (position >= 0) return position;
    throw Failure(name + " is " + echoed(text) + ", but must be one of: " + std::string(choices));
}

}  // namespace wavetile::profiler
