// Finds the commands in a line of a script or a log.
#include "workload/command_search.hpp"

#include <algorithm>

#include "workload/ck_profiler.hpp"
#include "workload/flags.hpp"
#include "workload/miopen_driver.hpp"

namespace wavetile::profiler {
namespace {

using Statement = std::vector<std::string>;

/// Splits at the shell's operators and then into words. Quotation marks only separate words, which
/// also frees a command from a spreadsheet's cell, a JSON string or `sh -c`.
std::vector<Statement> statements_of(std::string_view line) {
    std::vector<Statement> statements(1);
    std::string word;
    const auto end_word = [&] {
        // A comma inside a word belongs to a list. One at its end is the end of a cell.
        const bool ends_cell = word.ends_with(',');
        word.erase(word.find_last_not_of(',') + 1);
        // A script may escape a flag such as -# from the shell.
        if (word.size() == 3 && word.starts_with("-\\")) word.erase(1, 1);
        if (!word.empty()) statements.back().push_back(word);
        if (ends_cell) statements.emplace_back();
        word.clear();
    };
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char letter = line[i];
        // A comment ends the line, but a log's prefix may hold something like "rank #3".
        if (letter == '#' && word.empty() && (i + 1 == line.size() || !is_digit(line[i + 1]))) {
            break;
        }
        switch (letter) {
            case ' ':
            case '\t':
            case '"':
            case '\'':
            case '`': end_word(); break;
            case '>':
                if (word == "1" || word == "2") word.clear();
                [[fallthrough]];
            case '<':
            case '|':
            case '&':
            case ';':
                end_word();
                statements.emplace_back();
                break;
            default: word += letter;
        }
    }
    end_word();
    return statements;
}

bool is_number_word(std::string_view word) {
    return !word.empty() && word.find_first_not_of("-0123456789") == std::string_view::npos;
}

/// Tells "MIOpenDriver conv -n 1" from "MIOpenDriver lines of the model".
bool reads_as_command(const Statement& words) {
    const auto word = [&](std::size_t i) { return i < words.size() ? words[i] : ""; };
    const std::string_view program = program_named(words[0]);
    if (program.empty()) {
        return is_one_of(words[0], miopen_bases)
                   ? is_flag(word(1))
                   : is_one_of(words[0], ck_operations) && is_number_word(word(1));
    }
    const auto has_flag_from = [&](std::size_t first) {
        return first < words.size() &&
               std::any_of(words.begin() + static_cast<Long>(first), words.end(), is_flag);
    };
    if (program == "miopendriver") {
        return is_one_of(word(1), miopen_bases) ? has_flag_from(2)
                                                : is_flag(word(1)) || is_flag(word(2));
    }
    if (program == "ckprofiler") {
        // Its own output has the line "ckProfiler found 12 instances".
        const bool has_numbers = is_number_word(word(2)) && is_number_word(word(3));
        return has_numbers || (is_one_of(word(1), ck_operations) &&
                               std::any_of(words.begin(), words.end(), is_number_word));
    }
    return program != "wavetile-profiler" && has_flag_from(1);
}

bool names_other_operation(const FoundCommand& command) {
    const Statement& words = command.words;
    const std::string_view program = program_named(words[0]);
    if (program == "miopendriver") {
        const std::string base = lower_case(words[1]);
        if (base.starts_with("conv") || base.starts_with("gemm")) return false;
        // Only the common ones are known, so that a mistyped base is still reported.
        const auto families = split(
            "activ bnorm cbainfer ctc dropout lrn pool reduce rnn softmax "
            "tensorop layernorm groupnorm",
            ' ');
        return command.author == CommandAuthor::miopen_log ||
               std::any_of(families.begin(), families.end(),
                           [&](const std::string& family) { return base.starts_with(family); });
    }
    if (program != "rocblas-bench") return false;
    for (std::size_t i = 1; i + 1 < words.size(); ++i) {
        if (!is_one_of(words[i], "-f --function")) continue;
        const std::string function = lower_case(words[i + 1]);
        return is_identifier(function) &&
               (!function.starts_with("gem") || function.starts_with("gemv") ||
                function.starts_with("gemmt"));
    }
    return false;
}

}  // namespace

std::vector<FoundCommand> find_commands(std::string_view line) {
    const CommandAuthor author = lower_case(line).find("[logcmd") == std::string::npos
                                     ? CommandAuthor::user
                                     : CommandAuthor::miopen_log;
    std::vector<FoundCommand> commands;
    for (const Statement& statement : statements_of(line)) {
        // Each program's name begins a command. Without one, only a statement's start can.
        std::vector<Statement> candidates(1);
        for (const std::string& word : statement) {
            const std::string_view program = program_named(word);
            if (!program.empty()) candidates.emplace_back();
            if (program != "wavetile-profiler") candidates.back().push_back(word);
        }
        for (Statement& words : candidates) {
            if (words.empty() || !reads_as_command(words)) continue;
            FoundCommand command{.words = std::move(words), .author = author};
            command.is_other_operation = names_other_operation(command);
            commands.push_back(std::move(command));
        }
    }
    return commands;
}

bool may_begin_command(std::string_view line) {
    for (const Statement& statement : statements_of(line)) {
        if (!statement.empty() && is_command(statement.front())) return true;
        for (const std::string& word : statement) {
            if (!program_named(word).empty()) return true;
        }
    }
    return false;
}

bool begins_with_flag(std::string_view line) {
    return is_flag(line.substr(0, line.find_first_of(" \t")));
}

}  // namespace wavetile::profiler
