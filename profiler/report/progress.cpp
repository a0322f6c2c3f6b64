// Draws the progress line, and arranges for other output to erase it.
#include "report/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "report/text.hpp"

namespace wavetile::profiler {
namespace {

constexpr const char* erase_line = "\r\033[K";

bool can_redraw() {
    const char* const kind = std::getenv("TERM");
    return ::isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t terminal_columns() {
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// A line that wraps cannot be erased, and only ASCII's width is the same on every terminal.
std::string fitted(const std::string& text, std::size_t columns) {
    std::string line;
    for (const char letter : printable_text(text)) {
        const auto code = static_cast<unsigned char>(letter);
        const bool continues_character = (code & 0xC0) == 0x80;
        if (!continues_character) line += code < ' ' ? ' ' : code < 0x80 ? letter : '?';
    }
    if (line.size() <= columns) return line;
    const std::size_t dots = columns > 8 ? 3 : 0;
    return line.substr(0, columns - dots) + std::string(dots, '.');
}

}  // namespace

std::string rough_duration(double seconds) {
    if (seconds < 90) return std::to_string(std::lround(std::ceil(seconds))) + " s";
    const long minutes = std::lround(seconds / 60);
    if (minutes < 60) return std::to_string(minutes) + " min";
    return std::to_string(minutes / 60) + " h " + std::to_string(minutes % 60) + " min";
}

Progress::Progress(std::size_t total) : total_(total), is_terminal_(can_redraw()) {
    // `show` needs stderr to hold back an unfinished line, as stdout does.
    static std::array<char, BUFSIZ> buffer;
    if (is_terminal_) std::setvbuf(stderr, buffer.data(), _IOLBF, buffer.size());
}

Progress::~Progress() {
    clear();
    if (is_terminal_) std::setvbuf(stderr, nullptr, _IONBF, 0);
}

void Progress::show(std::size_t done, const std::string& item) {
    if (!is_terminal_) return;
    const auto now = std::chrono::steady_clock::now();
    if (!start_) start_ = Start{.time = now, .done = done};
    std::string text = '[' + std::to_string(done) + '/' + std::to_string(total_);
    if (done > start_->done && done < total_) {
        const double elapsed = std::chrono::duration<double>(now - start_->time).count();
        text += ", " + rough_duration(elapsed / (done - start_->done) * (total_ - done)) + " left";
    }
    std::fflush(stdout);
    // Some terminals wrap as soon as the last column is filled.
    std::fputs((erase_line + fitted(text + "] " + item, terminal_columns() - 1)).c_str(), stderr);
    std::fflush(stderr);

    // These wait in the streams' buffers, and reach the terminal just ahead of the next output.
    std::fputs(erase_line, stderr);
    if (::isatty(STDOUT_FILENO) != 0) std::fputs(erase_line, stdout);
}

void Progress::clear() {
    if (!is_terminal_) return;
    std::fflush(stdout);
    std::fflush(stderr);
}

}  // namespace wavetile::profiler
