// Finds the commands in a line of a script or a log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workload/command.hpp"

namespace wavetile::profiler {

struct FoundCommand {
    std::vector<std::string> words;
    CommandAuthor author = CommandAuthor::user;
    /// It is for an operation that is neither a convolution nor a GEMM.
    bool is_other_operation = false;
};

/// Leaves out prefixes, redirections and comments, and sentences that merely name a program. A
/// command that is found may still be a bad one.
std::vector<FoundCommand> find_commands(std::string_view line);

/// Whether the line names a program or begins with an operation, so that it may be a command's
/// first.
bool may_begin_command(std::string_view line);

/// Whether it begins with a flag, as the rest of a wrapped command does.
bool begins_with_flag(std::string_view line);

}  // namespace wavetile::profiler
