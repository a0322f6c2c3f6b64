// Cleans, escapes and rounds what the reports show.
#include "report/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "host/utf8.hpp"

namespace wavetile::profiler {

std::string printable_text(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const Character character = first_character(bytes);
        const bool is_kept =
            character.is_printable() || character.code == '\t' || character.code == '\n';
        text += is_kept ? bytes.substr(0, character.length) : "\uFFFD";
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
