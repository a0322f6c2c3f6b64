// Decides how a path must be written, and writes it.
#include "report/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "host/failure.hpp"
#include "report/report.hpp"

namespace wavetile::profiler {
namespace {

/// What a path leads to, and the open file through which its content goes.
class Destination {
public:
    explicit Destination(const std::filesystem::path& path) : path_(path) {
        if (path.empty()) throw Failure("a report's file name is empty");
        struct stat facts{};
        if (::stat(path.c_str(), &facts) != 0) {
            if (errno != ENOENT) fail(errno);
            return;
        }
        if (S_ISDIR(facts.st_mode)) fail(EISDIR);
        own_stream_ = own_stream_to(facts);
        if (!own_stream_) require(::access(path.c_str(), W_OK) == 0);
        // The shell holds /dev/fd/3 open, and would not see a file that took its place.
        is_replaced_ = S_ISREG(facts.st_mode) && !own_stream_ && path.parent_path() != "/dev/fd";
        permissions_ = facts.st_mode & 0777;
    }

    Destination(const Destination&) = delete;
    Destination& operator=(const Destination&) = delete;

    ~Destination() {
        if (descriptor_ >= 0) ::close(descriptor_);
        if (!temporary_.empty()) ::unlink(temporary_.c_str());
    }

    /// A pipe is not opened, since its reader would take the closing for the end.
    void rehearse() {
        if (is_replaced_) fill_temporary("\n");
    }

    void write(std::string_view content) {
        if (is_replaced_) {
            fill_temporary(content);
            require(::rename(temporary_.c_str(), link_target().c_str()) == 0);
            temporary_.clear();
            return;
        }
        // What the program has printed so far comes first.
        static_cast<void>(std::fflush(nullptr));
        descriptor_ = own_stream_ ? ::fcntl(*own_stream_, F_DUPFD_CLOEXEC, 0)
                                  : ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
        require(descriptor_ >= 0);
        write_all(content);
    }

private:
    [[noreturn]] void fail(int error) const {
        throw Failure("cannot write " + path_.string() + ": " +
                      std::generic_category().message(error));
    }

    void require(bool has_succeeded) const {
        if (!has_succeeded) fail(errno);
    }

    /// /dev/stdout is a regular file when the output is redirected to one.
    static std::optional<int> own_stream_to(const struct stat& facts) {
        for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
            struct stat own{};
            if (::fstat(stream, &own) != 0) continue;
            if (own.st_dev == facts.st_dev && own.st_ino == facts.st_ino) return stream;
        }
        return std::nullopt;
    }

    /// A symbolic link stays one, even if its file does not exist yet. `stat` has ruled out a loop.
    std::filesystem::path link_target() const {
        for (std::filesystem::path target = path_;;) {
            std::error_code is_no_link;
            const std::filesystem::path next = std::filesystem::read_symlink(target, is_no_link);
            if (is_no_link) return target;
            target = target.parent_path() / next;
        }
    }

    void fill_temporary(std::string_view content) {
        const std::string stem = ".wavetile-report-" + std::to_string(::getpid()) + '-';
        // Processes on other nodes may have the same number.
        for (int attempt = 0; descriptor_ < 0; ++attempt) {
            const auto name = link_target().parent_path() / (stem + std::to_string(attempt));
            descriptor_ = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
            require(descriptor_ >= 0 || errno == EEXIST);
            if (descriptor_ >= 0) temporary_ = name;
        }
        // Some file systems have no permissions to keep.
        if (permissions_) ::fchmod(descriptor_, *permissions_);
        write_all(content);
        // A network file system may report a full disk only now.
        require(::fsync(descriptor_) == 0);
        require(::close(std::exchange(descriptor_, -1)) == 0);
    }

    void write_all(std::string_view content) const {
        while (!content.empty()) {
            const ssize_t count = ::write(descriptor_, content.data(), content.size());
            require(count >= 0 || errno == EINTR);
            if (count > 0) content.remove_prefix(count);
        }
    }

    std::filesystem::path path_;
    std::filesystem::path temporary_;
    std::optional<int> own_stream_;
    std::optional<mode_t> permissions_;
    bool is_replaced_ = true;
    int descriptor_ = -1;
};

}  // namespace

void write_output_file(const std::filesystem::path& path, std::string_view content) {
    Destination(path).write(content);
}

bool is_stream(const std::filesystem::path& path) {
    std::error_code ignored;
    // /dev/stdout leads to a regular file when the output is redirected, so its name must tell.
    return path.parent_path() == "/dev" || path.parent_path() == "/dev/fd" ||
           std::filesystem::is_other(path, ignored);
}

void check_writable(const std::filesystem::path& path) { Destination(path).rehearse(); }

}  // namespace wavetile::profiler
