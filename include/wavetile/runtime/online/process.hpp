// Finding and running another program, with no shell.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "wavetile/runtime/online/files.hpp"

namespace wavetile::detail::compilation {

/// A name with no slash is looked for on the `PATH`, but never in the working directory.
inline std::optional<fs::path> find_program(const std::string& name) {
    const auto can_run = [](const fs::path& path) {
        std::error_code ignored;
        return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored);
    };
    if (name.find('/') != std::string::npos) {
        return can_run(name) ? std::optional<fs::path>(name) : std::nullopt;
    }
    const std::string directories = environment("PATH");
    for (std::size_t start = 0, end = 0; start < directories.size(); start = end + 1) {
        end = std::min(directories.find(':', start), directories.size());
        fs::path path = fs::path(directories.substr(start, end - start)) / name;
        if (path.is_absolute() && can_run(path)) return path;
    }
    return std::nullopt;
}

struct ProgramRun {
    bool has_succeeded;
    /// Both of its output streams.
    std::string output;
};

/// Waits for it to end. `command` starts with the program's path.
inline Result<ProgramRun> run_program(std::vector<std::string> command,
                                      const ScratchDirectory& scratch) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);

    // A file rather than a pipe, which a child of another thread could hold open.
    const fs::path log = scratch.path() / "output";
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&streams);
    if (error != 0) return failure("cannot run " + command[0] + ": " + error_text(error));

    // A program that ignores SIGCHLD gets no exit status. Then only the child's files can tell.
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0) {
        if (errno != EINTR) break;
    }
    if (WIFSIGNALED(ending)) {
        return failure(command[0] + " was ended by signal " + std::to_string(WTERMSIG(ending)));
    }
    return ProgramRun{.has_succeeded = WEXITSTATUS(ending) == 0,
                      .output = read_file(log).value_or("")};
}

}  // namespace wavetile::detail::compilation
