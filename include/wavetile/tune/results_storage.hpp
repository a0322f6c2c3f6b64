// A file that many processes read and append to, and that none ever shortens or rewrites.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

namespace wavetile::tune::detail {

inline std::error_code last_error() { return {errno, std::generic_category()}; }

/// Tells one state of a file from another without reading it.
struct FileStamp {
    dev_t device = 0;
    ino_t inode = 0;
    std::size_t size = 0;
    std::chrono::nanoseconds changed{};
    bool is_regular = false;

    FileStamp() = default;
    explicit FileStamp(const struct stat& facts)
        : device(facts.st_dev),
          inode(facts.st_ino),
          size(facts.st_size),
          changed(std::chrono::seconds(facts.st_ctim.tv_sec) +
                  std::chrono::nanoseconds(facts.st_ctim.tv_nsec)),
          is_regular(S_ISREG(facts.st_mode)) {}

    /// All zeros for a file that cannot be reached.
    static FileStamp of(const std::filesystem::path& path) {
        struct stat facts{};
        return ::stat(path.c_str(), &facts) == 0 ? FileStamp(facts) : FileStamp();
    }

    /// File times move in ticks, so a second change within the tick would leave the same stamp.
    bool is_too_recent() const {
        const auto age = std::chrono::system_clock::now().time_since_epoch() - changed;
        return std::chrono::abs(age) < std::chrono::milliseconds(20);
    }

    bool operator==(const FileStamp&) const = default;
};

class SharedFile {
public:
    SharedFile() = default;
    SharedFile(const SharedFile&) = delete;
    SharedFile& operator=(const SharedFile&) = delete;
    ~SharedFile() { close(); }

    std::error_code open_to_read(const std::filesystem::path& path) { return open(path, O_RDONLY); }

    /// Makes the file and its directories if they are missing.
    std::error_code open_to_append(const std::filesystem::path& path) {
        if (const std::error_code error = make_directory(path.parent_path())) return error;
        if (const std::error_code error = open(path, O_RDWR | O_APPEND | O_CREAT)) return error;
        if (stamp().size == 0) make_name_durable(path);
        return {};
    }

    /// `kind` is LOCK_SH or LOCK_EX. The lock is on the file itself, so every node that sees the
    /// data sees the lock, and it ends with its process. Gives `timed_out` if it stays taken.
    std::error_code lock(int kind, std::chrono::milliseconds patience) const {
        const auto deadline = std::chrono::steady_clock::now() + patience;
        while (::flock(descriptor_, kind | LOCK_NB) != 0) {
            if (errno != EWOULDBLOCK && errno != EINTR) return last_error();
            if (std::chrono::steady_clock::now() >= deadline) {
                return std::make_error_code(std::errc::timed_out);
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        return {};
    }

    FileStamp stamp() const {
        struct stat facts{};
        return ::fstat(descriptor_, &facts) == 0 ? FileStamp(facts) : FileStamp();
    }

    /// The first `size` bytes, or as many as there are.
    std::error_code read(std::size_t size, std::string& bytes) const {
        bytes.resize(size);
        std::size_t done = 0;
        while (done < size) {
            const ssize_t count = ::pread(descriptor_, bytes.data() + done, size - done, done);
            if (count == 0) break;
            if (count < 0 && errno != EINTR) return last_error();
            if (count > 0) done += count;
        }
        bytes.resize(done);
        return {};
    }

    /// Returns once the bytes are on the disk. A failure may leave some of them in the file.
    std::error_code append(std::string_view bytes) const {
        // Passing this limit would end the program with a signal.
        rlimit limit{};
        if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
            stamp().size + bytes.size() > limit.rlim_cur) {
            return std::make_error_code(std::errc::file_too_large);
        }
        while (!bytes.empty()) {
            const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
            if (count < 0 && errno != EINTR) return last_error();
            if (count > 0) bytes.remove_prefix(count);
        }
        return ::fdatasync(descriptor_) == 0 ? std::error_code() : last_error();
    }

private:
    std::error_code open(const std::filesystem::path& path, int flags) {
        close();
        // Without O_NONBLOCK, a pipe of that name would wait for its other end.
        descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
        return descriptor_ < 0 ? last_error() : std::error_code();
    }

    void close() {
        if (descriptor_ < 0) return;
        // Closing alone would leave the lock with a child that another thread has forked.
        ::flock(descriptor_, LOCK_UN);
        ::close(descriptor_);
        descriptor_ = -1;
    }

    /// New directories are private, because the cache directory may be among them.
    static std::error_code make_directory(const std::filesystem::path& path) {
        if (!path.has_relative_path() || ::access(path.c_str(), F_OK) == 0) return {};
        if (errno != ENOENT) return last_error();
        if (const std::error_code error = make_directory(path.parent_path())) return error;
        if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) return last_error();
        make_name_durable(path);
        return {};
    }

    /// Some file systems cannot flush a directory, which is no reason to give up the result.
    static void make_name_durable(const std::filesystem::path& path) {
        SharedFile directory;
        if (!directory.open_to_read(path.has_parent_path() ? path.parent_path() : ".")) {
            ::fsync(directory.descriptor_);
        }
    }

    int descriptor_ = -1;
};

}  // namespace wavetile::tune::detail
