// The store of compiled kernels: one file an entry, named by its key. An entry is a checksum, which
// covers the key too, and then the content.
//
// Entries are code that will run, so they are read only from a place that nobody else can write.
// No trouble with the cache ever fails a compilation.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <optional>
#include <string>

#include "wavetile/runtime/cache_directory.hpp"
#include "wavetile/runtime/online/files.hpp"
#include "wavetile/runtime/online/sha256.hpp"
#include "wavetile/runtime/warning.hpp"

namespace wavetile::detail::compilation {

class Cache {
public:
    /// Makes the directory if need be. It stays open, so the one that was checked is the one used.
    explicit Cache(const fs::path& root = cache_directory()) : root_(root) {
        if (root.empty()) {
            warn_once("none of WAVETILE_CACHE_DIR, XDG_CACHE_HOME and HOME is set");
            return;
        }
        const File outer = open_private(root);
        if (outer.is_open()) directory_ = open_private(root / "kernels");
    }

    std::optional<std::string> find(const std::string& key) const {
        if (!directory_.is_open()) return std::nullopt;
        // Without O_NONBLOCK, a pipe in an entry's place would stop the program.
        const File file(key, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, directory_.descriptor());
        if (!file.is_open() || !is_private(file)) return std::nullopt;
        const auto entry = file.read_all();
        if (!entry || entry->size() < Sha256::digits) return std::nullopt;
        std::string content = entry->substr(Sha256::digits);
        if (!entry->starts_with(checksum(key, content))) return std::nullopt;
        return content;
    }

    /// A reader sees the old entry or the new one, never a part. Nothing is flushed to the disk,
    /// since an entry that a crash cuts short is only a miss.
    void store(const std::string& key, const std::string& content) const {
        if (!directory_.is_open()) return;
        const int directory = directory_.descriptor();
        const std::string draft = key + '.' + unique_suffix();
        const File file(draft, O_WRONLY | O_CREAT | O_EXCL, directory);
        if (file.write_all(checksum(key, content) + content) &&
            renameat(directory, draft.c_str(), directory, key.c_str()) == 0) {
            return;
        }
        const std::string reason = error_text();
        if (file.is_open()) unlinkat(directory, draft.c_str(), 0);
        warn_once("cannot write in " + root_.string() + ": " + reason);
    }

private:
    static std::string checksum(const std::string& key, const std::string& content) {
        return ListDigest().add(key).add(content).finish();
    }

    /// The time is in it because processes on machines that share a directory can share a number.
    static std::string unique_suffix() {
        static std::atomic<unsigned> drafts{0};
        const auto now = std::chrono::system_clock::now().time_since_epoch().count();
        return std::to_string(getpid()) + '-' + std::to_string(drafts++) + '-' +
               std::to_string(now);
    }

    static bool is_private(const File& file) {
        struct stat facts{};
        return fstat(file.descriptor(), &facts) == 0 && facts.st_uid == geteuid() &&
               (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
    }

    static File open_private(const fs::path& path) {
        File directory;
        if (make_private_directories(path)) directory = File(path, O_RDONLY | O_DIRECTORY);
        if (!directory.is_open()) {
            const std::string reason = error_text();
            warn_once("cannot use " + path.string() + ": " + reason);
        } else if (!is_private(directory)) {
            warn_once(path.string() + " must be yours, and writable by nobody else");
            return {};
        }
        return directory;
    }

    static void warn_once(const std::string& cause) {
        static std::atomic<bool> has_warned{false};
        if (!has_warned.exchange(true)) warn("compiled kernels will not be kept: " + cause);
    }

    fs::path root_;
    File directory_;
};

}  // namespace wavetile::detail::compilation
