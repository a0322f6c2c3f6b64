// Reads a number that a user wrote.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <system_error>

namespace wavetile::profiler {

/// Empty unless the whole text is one decimal number that fits the type. No locale matters.
template <class T>
std::optional<T> parsed_number(std::string_view text) {
    T value{};
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace wavetile::profiler
