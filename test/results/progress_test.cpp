// The progress line, as a pseudo-terminal receives it.
#include "report/progress.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/ioctl.h>

#include <array>
#include <iostream>

#include "support/scratch.hpp"

namespace wavetile::test {
namespace {

using profiler::Progress;

/// What a terminal shows after `body` has run on it.
std::string screen_after(unsigned short columns, const std::function<void()>& body) {
    const int terminal = ::posix_openpt(O_RDWR | O_NOCTTY);
    const winsize size{.ws_row = 24, .ws_col = columns};
    if (terminal < 0 || ::unlockpt(terminal) != 0 || ::ioctl(terminal, TIOCSWINSZ, &size) != 0) {
        return "no terminal";
    }
    const int device = ::open(::ptsname(terminal), O_RDWR | O_NOCTTY);
    const pid_t child = start_child([&] {
        ::setenv("TERM", "xterm", 1);
        ::dup2(device, STDOUT_FILENO);
        ::dup2(device, STDERR_FILENO);
        static std::array<char, BUFSIZ> buffer;
        std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
        body();
    });
    ::close(device);
    const std::string bytes = read_to_end(terminal);
    EXPECT_TRUE(succeeds(child));

    std::string screen;
    for (const char letter : bytes) {
        screen += letter;
        if (screen.ends_with("\r\n")) screen.erase(screen.size() - 2, 1);
        if (screen.ends_with("\r\033[K")) screen.erase(screen.rfind('\n') + 1);
    }
    return screen;
}

/// Ends the child with its line still on the screen.
void freeze() { ::_exit(0); }

TEST(ProgressLine, ShowsCountTimeLeftAndItem) {
    const std::string screen = screen_after(80, [] {
        Progress progress(10);
        progress.show(4, "a long first item, which must not show through");
        progress.show(9, "gemm");
        freeze();
    });
    EXPECT_THAT(screen, testing::MatchesRegex(R"(\[9/10, [0-9]+ s left\] gemm)"));
    EXPECT_EQ(profiler::rough_duration(44.2), "45 s");
    EXPECT_EQ(profiler::rough_duration(700), "12 min");
    EXPECT_EQ(profiler::rough_duration(7500), "2 h 5 min");
}

TEST(ProgressLine, FitsTheWidthWhateverTheItem) {
    const auto body = [] {
        Progress progress(3);
        progress.show(0, "a\n\033[2J😀 and much more");
        freeze();
    };
    EXPECT_EQ(screen_after(20, body), "[0/3] a ?[2J? an...");
    EXPECT_EQ(screen_after(3, body), "[0");
    EXPECT_EQ(screen_after(0, body), "[0/3] a ?[2J? and much more");
}

TEST(ProgressLine, MakesWayForOtherOutput) {
    const std::string screen = screen_after(80, [] {
        Progress progress(4);
        progress.show(0, "item");
        std::puts("result");
        progress.show(1, "item");
        std::fputs("warning: trouble\n", stderr);
        progress.show(2, "item");
        std::cout << "stream\n";
        progress.show(3, "item");
        progress.clear();
        EXPECT_EQ(::write(STDOUT_FILENO, "raw\n", 4), 4);
        progress.show(4, "item");
    });
    EXPECT_EQ(screen, "result\nwarning: trouble\nstream\nraw\n");
}

TEST(ProgressLine, IsSilentWhereItCannotRedraw) {
    const std::string screen = screen_after(80, [] {
        ::setenv("TERM", "dumb", 1);
        Progress progress(1);
        progress.show(0, "item");
        freeze();
    });
    EXPECT_EQ(screen, "");

    std::array<int, 2> pipe{};
    ASSERT_EQ(::pipe(pipe.data()), 0);
    EXPECT_TRUE(succeeds(start_child([&] {
        ::setenv("TERM", "xterm", 1);
        ::dup2(pipe[1], STDERR_FILENO);
        Progress(1).show(0, "item");
    })));
    ::close(pipe[1]);
    EXPECT_EQ(read_to_end(pipe[0]), "");
}

}  // namespace
}  // namespace wavetile::test
