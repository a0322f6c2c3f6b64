// A file's text, however an editor, a terminal or a spreadsheet saved it.
#include "workload/plain_text.hpp"

#include <algorithm>
#include <istream>
#include <string_view>

#include "host/failure.hpp"

namespace wavetile::profiler {
namespace {

enum class Encoding { bytes, utf16_little_endian, utf16_big_endian };

Encoding encoding_of(std::string_view start) {
    if (start.starts_with("\xFF\xFE")) return Encoding::utf16_little_endian;
    if (start.starts_with("\xFE\xFF")) return Encoding::utf16_big_endian;
    // With no byte-order mark, ASCII letters still show as every other byte being zero.
    if (start.size() >= 4 && start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0) {
        return Encoding::utf16_little_endian;
    }
    if (start.size() >= 4 && start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0) {
        return Encoding::utf16_big_endian;
    }
    return Encoding::bytes;
}

/// No command holds a character that needs two units, so each half of one becomes `?`.
void append_utf16(std::string& text, std::string_view bytes, Encoding encoding) {
    const std::size_t high = encoding == Encoding::utf16_big_endian ? 0 : 1;
    const auto append = [&](unsigned byte) { text += static_cast<char>(byte); };
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
        const unsigned unit = static_cast<unsigned char>(bytes[i + high]) * 256U +
                              static_cast<unsigned char>(bytes[i + 1 - high]);
        if (unit < 0x80) {
            append(unit);
        } else if (unit >= 0xD800 && unit <= 0xDFFF) {
            append('?');
        } else {
            if (unit >= 0x800) append(0xE0U | unit >> 12U);
            append(unit >= 0x800 ? 0x80U | (unit >> 6U & 0x3FU) : 0xC0U | unit >> 6U);
            append(0x80U | (unit & 0x3FU));
        }
    }
}

struct Replacement {
    std::string_view from;
    std::string_view to;
};

/// None is longer than what it replaces.
constexpr Replacement replacements[] = {
    {"\r\r\n", "\n"},        // CRLF, converted twice
    {"\r\n", "\n"},          // Windows
    {"\r", "\n"},            // old Macs, and progress bars
    {"\f", " "},             // a page break
    {"\x1A", ""},            // the end of a DOS file
    {"\xEF\xBB\xBF", ""},    // a byte-order mark, which joined files have in the middle too
    {"\xE2\x80\x8B", ""},    // a space of no width
    {"\xC2\xA0", " "},       // a no-break space
    {"\xE2\x80\xAF", " "},   // a narrow one
    {"\xE2\x80\x93", "-"},   // an en dash
    {"\xE2\x80\x94", "--"},  // an em dash
    {"\xE2\x88\x92", "-"},   // a minus sign
    {"\xE2\x80\x98", "'"},   // curved quotation marks
    {"\xE2\x80\x99", "'"},
    {"\xE2\x80\x9C", "\""},
    {"\xE2\x80\x9D", "\""}};

/// Works in place, because a log may be large.
void simplify(std::string& text) {
    std::size_t kept = 0;
    for (std::string_view rest = text; !rest.empty();) {
        Replacement step{.from = rest.substr(0, 1), .to = rest.substr(0, 1)};
        const auto byte = static_cast<unsigned char>(rest[0]);
        if (byte == 0x1B && rest.starts_with("\x1B[")) {
            const std::size_t end = rest.find_first_not_of("0123456789;", 2);
            if (end < rest.size() && (rest[end] == 'm' || rest[end] == 'K')) {
                step = {.from = rest.substr(0, end + 1)};
            }
        } else if (byte >= 0x80 || (byte < 0x20 && byte != '\n')) {
            const auto* const match =
                std::find_if(std::begin(replacements), std::end(replacements),
                             [&](const Replacement& each) { return rest.starts_with(each.from); });
            if (match != std::end(replacements)) step = *match;
        }
        for (const char letter : step.to) text[kept++] = letter;
        rest.remove_prefix(step.from.size());
    }
    text.resize(kept);
}

}  // namespace

void check_file_size(std::size_t bytes) {
    if (bytes > std::size_t{256} << 20U) {
        throw Failure("the file is larger than 256 MiB; keep only its commands, or split it");
    }
}

std::string read_plain_text(std::istream& stream) {
    std::string text, block(std::size_t{1} << 16U, '\0');
    Encoding encoding = Encoding::bytes;
    for (std::size_t total = 0; stream;) {
        stream.read(block.data(), static_cast<std::streamsize>(block.size()));
        const std::string_view bytes(block.data(), stream.gcount());
        const bool is_first = total == 0;
        total += bytes.size();
        check_file_size(total);
        if (is_first) encoding = encoding_of(bytes);
        if (encoding == Encoding::bytes) {
            text += bytes;
        } else {
            append_utf16(text, bytes, encoding);
        }
        // Only the start is judged, because a crash can leave zeros at the end of a good log.
        if (is_first && text.find('\0') < 64) {
            throw Failure("the file is not text; unpack an archive, or save a workbook as CSV");
        }
    }
    if (stream.bad()) throw Failure("the file could not be read");
    simplify(text);
    return text;
}

}  // namespace wavetile::profiler
