// Starts drivers with no shell, and gathers what they print.
#include "run_driver.hpp"

#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <memory>
#include <sstream>
#include <system_error>

#include "wavetile/runtime/device.hpp"

namespace wavetile::test {

namespace {

/// In the order of `Driver`.
constexpr std::array driver_paths{DRIVER_DIRECTORY "/conv_fwd_driver_offline",
                                  DRIVER_DIRECTORY "/conv_bwd_driver_offline",
                                  DRIVER_DIRECTORY "/conv_wrw_driver_offline",
                                  DRIVER_DIRECTORY "/gemm_driver_offline", FAULTY_DRIVER};

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File owned(std::FILE* file) {
    if (file == nullptr) throw std::system_error(errno, std::generic_category(), "opening a file");
    return {file, std::fclose};
}

std::string content_of(const File& file) {
    std::string content(lseek(fileno(file.get()), 0, SEEK_END), '\0');
    const auto length = pread(fileno(file.get()), content.data(), content.size(), 0);
    EXPECT_EQ(length, std::ssize(content));
    return content;
}

int exit_status_of(std::vector<std::string> words, const File& out, const File& errors) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors.get()), STDERR_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);

    int status = 0;
    EXPECT_EQ(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

}  // namespace

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> pieces;
    std::istringstream stream(text);
    for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
    return pieces;
}

std::vector<std::string> DriverRun::lines() const { return split(out, '\n'); }

std::string DriverRun::after(const std::string& start) const {
    for (const std::string& line : lines()) {
        if (line.starts_with(start)) return line.substr(start.size());
    }
    ADD_FAILURE() << "no line starts with \"" << start << "\":\n" << *this;
    return {};
}

DriverRun run_program(const std::string& path, const std::string& arguments,
                      const char* output_path) {
    std::vector<std::string> words = split(arguments, ' ');
    words.insert(words.begin(), path);
    const File out = owned(output_path != nullptr ? std::fopen(output_path, "w") : std::tmpfile());
    const File errors = owned(std::tmpfile());

    const auto start = std::chrono::steady_clock::now();
    const int exit_status = exit_status_of(words, out, errors);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    return {.command = path + ' ' + arguments,
            .exit_status = exit_status,
            .out = output_path != nullptr ? "" : content_of(out),
            .errors = content_of(errors),
            .seconds = elapsed.count()};
}

DriverRun run_as_typed(Driver driver, const std::string& arguments, const char* output_path) {
    return run_program(driver_paths[static_cast<int>(driver)], arguments, output_path);
}

std::string target_option() {
    return std::string(" --target ") + facts_of(current_device()->target).name;
}

DriverRun run_driver(Driver driver, const std::string& arguments) {
    return run_as_typed(driver, arguments + target_option());
}

DriverRun run_with_fault(Fault fault, const std::string& options) {
    const std::string number = std::to_string(static_cast<int>(fault));
    return run_driver(Driver::faulty, number + ' ' + number + " 1 1 0 1 2 3 7" + options);
}

void expect_verified(const DriverRun& run) {
    EXPECT_EQ(run.exit_status, 0) << run;
    EXPECT_THAT(run.after("verification: "), testing::StartsWith("passed")) << run;
}

}  // namespace wavetile::test
