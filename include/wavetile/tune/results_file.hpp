// The file that keeps tuning results. docs/results-file.md gives its format and its guarantees.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "wavetile/runtime/cache_directory.hpp"
#include "wavetile/runtime/environment.hpp"
#include "wavetile/runtime/kept_text.hpp"
#include "wavetile/runtime/status.hpp"
#include "wavetile/runtime/warning.hpp"
#include "wavetile/tune/results_encoding.hpp"
#include "wavetile/tune/results_entry.hpp"
#include "wavetile/tune/results_format.hpp"
#include "wavetile/tune/results_storage.hpp"
#include "wavetile/tune/results_table.hpp"

namespace wavetile::tune {

/// WAVETILE_TUNING_FILE, or else tuning.jsonl in the cache directory. Empty if there is neither.
inline std::filesystem::path default_results_path() {
    std::filesystem::path named = wavetile::detail::environment("WAVETILE_TUNING_FILE");
    if (!named.empty()) return named;
    const std::filesystem::path directory = cache_directory();
    return directory.empty() ? directory : directory / "tuning.jsonl";
}

/// Any number of threads may share one, and any number of processes its file.
class ResultsFile {
public:
    static constexpr std::size_t largest_size = std::size_t{64} << 20;

    /// Touches no file. A missing file holds no entries. With an empty path, saving fails as it
    /// does for a file that cannot be written.
    explicit ResultsFile(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }

    std::optional<Entry> find(const std::string& device, const std::string& problem) {
        const Turn turn(*this);
        refresh_and_warn();
        const Entry* const entry = look_up(device, problem);
        return entry != nullptr ? std::optional(*entry) : std::nullopt;
    }

    /// One for each key, ordered by device and then by problem.
    std::vector<Entry> entries() {
        const Turn turn(*this);
        refresh_and_warn();
        detail::EntryMap all = unsaved_;
        all.insert(table_.entries().begin(), table_.entries().end());
        std::vector<Entry> list;
        list.reserve(all.size());
        for (auto& [key, entry] : all) list.push_back(std::move(entry));
        return list;
    }

    /// Replaces the key's entry, and is on the disk on return. If the file cannot be written, the
    /// status says why; this object still finds the entry, and tries it again with the next one.
    Status save(const Entry& entry) { return add({entry}, /*only_if_better=*/false); }

    /// Saves each of `others` whose key has no entry yet, or a worse one. A complete search
    /// is better than one that was cut short, and then the faster is.
    Status merge(const std::vector<Entry>& others) { return add(others, /*only_if_better=*/true); }

    /// Why the file as a whole cannot be read, if it cannot. A missing file is no failure.
    Status check() {
        const Turn turn(*this);
        refresh();
        return readable_;
    }

    /// The first 1,000 lines that hold no entry that this release can use.
    std::vector<SkippedLine> skipped() {
        const Turn turn(*this);
        refresh();
        return table_.skipped();
    }

private:
    /// Holds the mutex. Warnings wait until it is free, because their handler may call the library.
    class Turn {
    public:
        explicit Turn(ResultsFile& file) : file_(file) { file_.guard_.lock(); }
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn() {
            const std::vector<std::string> warnings = std::exchange(file_.waiting_warnings_, {});
            file_.guard_.unlock();
            for (const std::string& warning : warnings) wavetile::detail::warn(warning);
        }

    private:
        ResultsFile& file_;
    };

    /// What an append must fit in with.
    struct Ending {
        detail::Encoding encoding = detail::Encoding::utf8;
        std::size_t size = 0;
        bool is_within_line = false;
    };

    const Entry* look_up(const std::string& device, const std::string& problem) const {
        const std::pair key(device, problem);
        for (const detail::EntryMap* entries : {&unsaved_, &table_.entries()}) {
            const auto found = entries->find(key);
            if (found != entries->end()) return &found->second;
        }
        return nullptr;
    }

    Status failure(const char* verb, std::string cause) const {
        return {StatusCode::runtime_error, "cannot {} the tuning results in {}: {}", verb,
                wavetile::detail::kept(path_.string()), wavetile::detail::kept(std::move(cause))};
    }

    void refresh() {
        const detail::FileStamp stamp = detail::FileStamp::of(path_);
        if (stamp_ == stamp) return;
        detail::SharedFile file;
        if (const std::error_code error = file.open_to_read(path_)) {
            const bool is_missing = error == std::errc::no_such_file_or_directory;
            readable_ = is_missing ? Status() : failure("read", error.message());
            table_ = {};
            // Other causes, such as a lack of descriptors, may pass with no change to the file.
            stamp_ = is_missing ? std::optional(detail::FileStamp()) : std::nullopt;
            return;
        }
        load(file);
        // The last line may be one that is still being written, and not a torn one.
        if (readable_ && ending_.is_within_line && !file.lock(LOCK_SH, std::chrono::seconds(1))) {
            load(file);
        }
    }

    void load(const detail::SharedFile& file) {
        const detail::FileStamp stamp = file.stamp();
        if (stamp_ == stamp) return;
        stamp_ = stamp.is_too_recent() ? std::nullopt : std::optional(stamp);
        readable_ = parse(file, stamp);
        if (!readable_) table_ = {};
        has_new_lines_ = true;
    }

    Status parse(const detail::SharedFile& file, const detail::FileStamp& stamp) {
        if (!stamp.is_regular) return failure("use", "it is not a regular file");
        if (stamp.size > largest_size) return failure("use", "it is larger than 64 MiB");
        std::string bytes;
        if (const std::error_code error = file.read(stamp.size, bytes)) {
            stamp_.reset();
            return failure("read", error.message());
        }
        ending_ = {.encoding = detail::encoding_of(bytes), .size = bytes.size()};
        const std::string text = detail::decoded(std::move(bytes), ending_.encoding);
        const bool is_within_character =
            ending_.encoding != detail::Encoding::utf8 && ending_.size % 2 != 0;
        ending_.is_within_line = is_within_character || (!text.empty() && text.back() != '\n');
        if (!table_.update(text)) return failure("use", "it is some other kind of file");
        return {};
    }

    void refresh_and_warn() {
        refresh();
        if (!readable_) warn_once(readable_.message());
        if (!std::exchange(has_new_lines_, false)) return;
        constexpr std::size_t most_warnings = 5;
        const std::vector<SkippedLine>& lines = table_.skipped();
        for (std::size_t index = 0; index < lines.size() && index < most_warnings; ++index) {
            warn_once(path_.string() + ':' + std::to_string(lines[index].number) +
                      ": this line is skipped: " + lines[index].reason);
        }
        if (lines.size() > most_warnings) warn_once(path_.string() + ": more lines are skipped");
    }

    void warn_once(const std::string& warning) {
        if (warnings_.insert(warning).second) waiting_warnings_.push_back(warning);
    }

    Status add(const std::vector<Entry>& entries, bool only_if_better) {
        for (const Entry& entry : entries) {
            if (const auto line = detail::format_record(entry); !line) {
                return Status::invalid("a tuning result cannot be saved: {}",
                                       wavetile::detail::kept(line.status().message()));
            }
        }
        const Turn turn(*this);
        detail::SharedFile file;
        const Status opened = open_and_lock(file);
        if (opened) {
            load(file);
        } else {
            refresh();
        }
        for (const Entry& entry : entries) {
            const Entry* const known = look_up(entry.device, entry.problem);
            if (!only_if_better || known == nullptr || detail::is_better(entry, *known)) {
                detail::replace_entry(unsaved_, entry);
            }
        }
        WAVETILE_TRY(opened);
        WAVETILE_TRY(readable_);
        return append_unsaved(file);
    }

    Status open_and_lock(detail::SharedFile& file) {
        if (path_.empty()) {
            return {StatusCode::runtime_error,
                    "tuning results have no file: set WAVETILE_CACHE_DIR or WAVETILE_TUNING_FILE"};
        }
        // An editor that saves during the wait puts another file in this one's place.
        for (int attempt = 0; attempt < 3; ++attempt) {
            if (const std::error_code error = file.open_to_append(path_)) {
                return failure("save", error.message());
            }
            const std::error_code error = file.lock(LOCK_EX, std::chrono::seconds(30));
            if (error == std::errc::timed_out) {
                return failure("save", "another process has kept it locked for 30 seconds");
            }
            if (error) {
                warn_once(path_.string() + " cannot be locked (" + error.message() +
                          "), so only one machine at a time may write to it");
            }
            if (file.stamp().inode == detail::FileStamp::of(path_).inode) return {};
        }
        return failure("save", "something keeps replacing it");
    }

    Status append_unsaved(const detail::SharedFile& file) {
        if (unsaved_.empty()) return {};
        std::string lines = ending_.is_within_line ? "\n" : "";
        for (const auto& [key, entry] : unsaved_) lines += *detail::format_record(entry);
        const std::string bytes = detail::encoded(std::move(lines), ending_.encoding, ending_.size);
        // Past the limit, the earlier results could not be read either.
        if (ending_.size + bytes.size() > largest_size) {
            return failure("save", "it would be larger than 64 MiB");
        }
        // A network file system may show the old stamp for a while.
        stamp_.reset();
        if (const std::error_code error = file.append(bytes)) {
            return failure("save", error.message());
        }
        unsaved_.clear();
        return {};
    }

    const std::filesystem::path path_;
    std::mutex guard_;
    std::optional<detail::FileStamp> stamp_;  ///< Of the file that the next three describe.
    Status readable_;
    Ending ending_;
    detail::ResultsTable table_;
    detail::EntryMap unsaved_;
    bool has_new_lines_ = false;
    std::set<std::string> warnings_;
    std::vector<std::string> waiting_warnings_;
};

}  // namespace wavetile::tune
