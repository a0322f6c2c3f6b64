// A file's text, however an editor, a terminal or a spreadsheet saved it.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>

namespace wavetile::profiler {

/// Throws a `Failure` if that is more than a file may hold.
void check_file_size(std::size_t bytes);

/// UTF-8 with `\n` between lines. Byte-order marks and colour codes are gone, and typographic
/// spaces, dashes and quotation marks are ASCII. Throws a `Failure` if the stream is too long,
/// cannot be read or is not text.
std::string read_plain_text(std::istream& stream);

}  // namespace wavetile::profiler
