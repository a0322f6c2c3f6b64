// Reads users' bytes as UTF-8.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <string_view>

namespace wavetile::profiler {

struct Character {
    char32_t code = 0;
    std::size_t length = 1;

    /// It neither controls a terminal, nor breaks or reorders a line.
    bool is_printable() const {
        const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        const bool moves_text =
            (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
        return !is_control && !moves_text;
    }
};

/// An invalid byte reads as one null character.
inline Character first_character(std::string_view bytes) {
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

}  // namespace wavetile::profiler
