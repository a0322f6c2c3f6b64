// Words and numbers in text that a user wrote, and how messages quote them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wavetile/core/traits.hpp"

namespace wavetile::profiler {

// ASCII only, whatever the locale.
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}
constexpr bool is_alphanumeric(char letter) {
    return is_digit(letter) || (lower_case(letter) >= 'a' && lower_case(letter) <= 'z');
}

std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view first, std::string_view second);
/// Whether it is made of letters, digits and underscores, and has at least one.
bool is_identifier(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Keeps empty pieces, so there is always at least one.
std::vector<std::string> split(std::string_view text, char separator);
/// Whether `word` is among `names`, which spaces separate. Case does not matter.
bool is_one_of(std::string_view word, std::string_view names);

/// With `?` for control characters and for bytes that are not UTF-8.
std::string printable(std::string_view text);
/// Printable, cut short if it is long, and in quotation marks.
std::string echoed(std::string_view text);
/// The shortest text that reads back as the same number.
std::string real_text(double value);

/// A number, with the name that its user knows it by.
struct Argument {
    std::string name;
    Long value = 0;
};

inline constexpr Long largest_argument = Long{1} << 56;

// These throw a `Failure` that names the argument.
Argument whole_number(const std::string& name, std::string_view text,
                      Long least = -largest_argument, Long most = largest_argument);
double real_number(const std::string& name, std::string_view text);
/// The position of `text` among `choices`, which spaces separate. Case does not matter.
int chosen(const std::string& name, std::string_view text, std::string_view choices);

}  // namespace wavetile::profiler
