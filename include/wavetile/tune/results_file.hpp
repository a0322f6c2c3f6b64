// The file that keeps tuning results. docs/results-file.md gives its format and its guarantees.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "wavetile/core/config.hpp"
#include "wavetile/runtime/status.hpp"
#include "wavetile/tune/results_entry.hpp"

namespace wavetile::tune {

/// WAVETILE_TUNING_FILE, or else tuning.jsonl in the cache directory. Empty if there is neither.
std::filesystem::path default_results_path();

struct SkippedLine {
    Long number = 0;  ///< From 1.
    std::string reason{};
};

/// Any number of threads may share one, and any number of processes its file.
class ResultsFile {
public:
    /// Touches no file. A missing file holds no entries, and with an empty path entries are kept
    /// only in memory.
    explicit ResultsFile(std::filesystem::path path);

    const std::filesystem::path& path() const;

    std::optional<Entry> find(const std::string& device, const std::string& problem);

    /// One for each key, ordered by device and then by problem.
    std::vector<Entry> entries();

    /// Replaces the key's entry, and is on the disk on return. If the file cannot be written, the
    /// status says why, and this object still finds the entry.
    Status save(const Entry& entry);

    /// Saves each of `others` whose key has no entry yet, or a worse one by `is_better`.
    Status merge(const std::vector<Entry>& others);

    /// Why the file as a whole cannot be read, if it cannot. A missing file is no failure.
    Status check();

    /// The lines that hold no entry that this release can use.
    std::vector<SkippedLine> skipped();
};

}  // namespace wavetile::tune
