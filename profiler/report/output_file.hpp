// Writes a report whole, or not at all.
#pragma once

#include <filesystem>
#include <string_view>

namespace wavetile::profiler {

/// Replaces a regular file by renaming, and writes straight to a pipe, a device or one of the
/// program's own streams. Throws `Failure`.
void write_output_file(const std::filesystem::path& path, std::string_view content);

/// Whether it is a pipe or a device, where one report follows another instead of replacing it.
bool is_stream(const std::filesystem::path& path);

}  // namespace wavetile::profiler
