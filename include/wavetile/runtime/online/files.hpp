// Reading and writing whole files, and the scratch directory of one compilation.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "wavetile/runtime/environment.hpp"
#include "wavetile/runtime/kept_text.hpp"
#include "wavetile/runtime/status.hpp"

namespace wavetile::detail::compilation {

namespace fs = std::filesystem;

inline Status failure(const std::string& sentence, StatusCode code = StatusCode::runtime_error) {
    return {code, "{}", kept(sentence)};
}

inline std::string error_text(int number = errno) {
    return std::generic_category().message(number);
}

/// An open file or directory, unless opening it failed.
class File {
public:
    File() = default;
    /// A new file is for its owner alone. The path is relative to `directory`.
    File(const fs::path& path, int flags, int directory = AT_FDCWD)
        : descriptor_(openat(directory, path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}
    File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    File& operator=(File&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~File() {
        if (is_open()) close(descriptor_);
    }

    bool is_open() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }

    /// Nothing unless it is a regular file of a size that a kernel or a log could have.
    std::optional<std::string> read_all() const {
        constexpr off_t most_bytes = off_t{1} << 28;
        struct stat facts{};
        if (!is_open() || fstat(descriptor_, &facts) != 0 || !S_ISREG(facts.st_mode) ||
            facts.st_size > most_bytes) {
            return std::nullopt;
        }
        std::string bytes(facts.st_size, '\0');
        for (std::size_t done = 0; done < bytes.size();) {
            const ssize_t count = read(descriptor_, bytes.data() + done, bytes.size() - done);
            if (count < 0 && errno == EINTR) continue;
            if (count <= 0) return std::nullopt;
            done += count;
        }
        return bytes;
    }

    /// On failure `errno` says why.
    bool write_all(std::string_view bytes) const {
        if (!is_open()) return false;
        while (!bytes.empty()) {
            const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
            if (count < 0 && errno == EINTR) continue;
            if (count <= 0) return false;
            bytes.remove_prefix(count);
        }
        return true;
    }

private:
    int descriptor_ = -1;
};

inline std::optional<std::string> read_file(const fs::path& path) {
    return File(path, O_RDONLY).read_all();
}

/// Like `mkdir -p`, but what it makes is for its owner alone. On failure `errno` says why.
inline bool make_private_directories(const fs::path& path) {
    if (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST) return true;
    if (errno != ENOENT || !path.has_relative_path()) return false;
    return make_private_directories(path.parent_path()) &&
           (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST);
}

inline Status write_file(const fs::path& path, std::string_view bytes) {
    if (make_private_directories(path.parent_path()) &&
        File(path, O_WRONLY | O_CREAT | O_TRUNC).write_all(bytes)) {
        return {};
    }
    const std::string reason = error_text();
    return failure("cannot write " + path.string() + ": " + reason);
}

/// A new private directory under `$TMPDIR`, which is removed with all that it holds.
class ScratchDirectory {
public:
    static Result<ScratchDirectory> make() {
        const std::string root = environment("TMPDIR");
        const fs::path parent = root.empty() ? "/tmp" : root;
        std::string name = parent / "wavetile-XXXXXX";
        if (mkdtemp(name.data()) != nullptr) return ScratchDirectory(name);
        const std::string reason = error_text();
        return failure("cannot make a directory in " + parent.string() + ": " + reason +
                       " (TMPDIR names another place)");
    }
    ScratchDirectory(ScratchDirectory&& other) noexcept : path_(std::exchange(other.path_, {})) {}
    ScratchDirectory& operator=(ScratchDirectory&&) = delete;
    ~ScratchDirectory() {
        std::error_code ignored;
        if (!path_.empty()) fs::remove_all(path_, ignored);
    }

    const fs::path& path() const { return path_; }

private:
    explicit ScratchDirectory(fs::path path) : path_(std::move(path)) {}
    fs::path path_;
};

}  // namespace wavetile::detail::compilation
