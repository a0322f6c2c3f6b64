// Makes any bytes and any number fit to show.
#pragma once

#include <string>
#include <string_view>

namespace wavetile::profiler {

/// Valid UTF-8. U+FFFD replaces invalid bytes, control characters other than tab and newline, and
/// the characters that reorder the text around them.
std::string printable_text(std::string_view bytes);

/// For the content of an HTML or SVG element, or a quoted attribute.
std::string markup_text(std::string_view bytes);

/// About three significant digits, for people. A dash if the number is not finite.
std::string rounded_text(double number);

}  // namespace wavetile::profiler
