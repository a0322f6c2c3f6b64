// Cleans, escapes and rounds what the reports show.
#include "report/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>

namespace wavetile::profiler {
namespace {

struct Character {
    char32_t code = 0;
    std::size_t length = 1;
};

/// An invalid byte reads as one null character.
Character first_character(std::string_view bytes) {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    const std::size_t length = std::countl_one(lead);
    if (length == 0) return {.code = lead};
    if (length == 1 || length > 4 || length > bytes.size()) return {};
    char32_t code = lead & (0x7F >> length);
    for (const char next : bytes.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return {};
        code = code << 6 | (next & 0x3F);
    }
    constexpr std::array<char32_t, 3> least_codes{0x80, 0x800, 0x10000};
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least_codes[length - 2] || code > 0x10FFFF || is_surrogate) return {};
    return {.code = code, .length = length};
}

bool is_printable(char32_t code) {
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code == '\t' || code == '\n' || (!is_control && !reorders);
}

}  // namespace

std::string printable_text(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const Character character = first_character(bytes);
        text += is_printable(character.code) ? bytes.substr(0, character.length) : "\uFFFD";
        bytes.remove_prefix(character.length);
    }
    return text;
}

std::string markup_text(std::string_view bytes) {
    std::string markup;
    for (const char letter : printable_text(bytes)) {
        switch (letter) {
            case '&': markup += "&amp;"; break;
            case '<': markup += "&lt;"; break;
            case '>': markup += "&gt;"; break;
            case '"': markup += "&quot;"; break;
            case '\'': markup += "&#39;"; break;
            default: markup += letter;
        }
    }
    return markup;
}

std::string rounded_text(double number) {
    if (!std::isfinite(number)) return "–";
    if (number == 0) return "0";
    const int exponent = static_cast<int>(std::floor(std::log10(std::abs(number))));
    const bool is_plain = exponent >= -5 && exponent < 9;
    const auto style = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
    const int decimals = is_plain ? std::max(2 - exponent, 0) : 2;
    std::array<char, 32> digits{};
    char* const first = digits.data();
    return {first, std::to_chars(first, first + digits.size(), number, style, decimals).ptr};
}

}  // namespace wavetile::profiler
