// The encodings that editors and shells save a results file in.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace wavetile::tune::detail {

enum class Encoding { utf8, utf16_little_endian, utf16_big_endian };

/// With no byte-order mark, UTF-16 shows in the zero halves of its first two characters.
inline Encoding encoding_of(std::string_view bytes) {
    const auto alternates = [&](std::size_t zero, std::size_t other) {
        return bytes.size() >= 4 && bytes[zero] == 0 && bytes[zero + 2] == 0 && bytes[other] != 0 &&
               bytes[other + 2] != 0;
    };
    if (bytes.starts_with("\xFF\xFE") || alternates(1, 0)) return Encoding::utf16_little_endian;
    if (bytes.starts_with("\xFE\xFF") || alternates(0, 1)) return Encoding::utf16_big_endian;
    return Encoding::utf8;
}

inline void append_utf8(std::string& text, char32_t code) {
    const int following = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
    const char32_t length_bits = following == 0 ? 0 : 0xFF80 >> following;
    text += static_cast<char>(length_bits | (code >> (6 * following)));
    for (int index = following - 1; index >= 0; --index) {
        text += static_cast<char>(0x80 | ((code >> (6 * index)) & 0x3F));
    }
}

/// Half of a surrogate pair gives invalid UTF-8, which costs only its own line.
inline std::string decoded(std::string bytes, Encoding encoding) {
    if (encoding == Encoding::utf8) return bytes;
    const std::size_t high = encoding == Encoding::utf16_little_endian ? 1 : 0;
    const std::size_t units = bytes.size() / 2;
    const auto unit = [&](std::size_t index) -> char32_t {
        if (index >= units) return 0;
        return static_cast<unsigned char>(bytes[2 * index + high]) << 8 |
               static_cast<unsigned char>(bytes[2 * index + 1 - high]);
    };
    std::string text;
    text.reserve(units);
    for (std::size_t index = 0; index < units; ++index) {
        char32_t code = unit(index);
        if ((code & 0xFC00) == 0xD800 && (unit(index + 1) & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10) + (unit(++index) & 0x3FF);
        }
        append_utf8(text, code);
    }
    return text;
}

/// The bytes that add `ascii` to a file of `file_size` bytes.
inline std::string encoded(std::string ascii, Encoding encoding, std::size_t file_size) {
    if (encoding == Encoding::utf8) return ascii;
    // A write that stopped within a character would shift all that follows.
    std::string bytes(file_size % 2, '\0');
    for (const char letter : ascii) {
        bytes += encoding == Encoding::utf16_little_endian ? letter : '\0';
        bytes += encoding == Encoding::utf16_little_endian ? '\0' : letter;
    }
    return bytes;
}

}  // namespace wavetile::tune::detail
