// Hands a command line to the reader of its dialect.
#include "workload/command.hpp"

#include "host/failure.hpp"
#include "workload/blas_bench.hpp"
#include "workload/ck_profiler.hpp"
#include "workload/miopen_driver.hpp"
#include "workload/text.hpp"

namespace wavetile::profiler {
namespace {

bool remove_suffix_ignoring_case(std::string_view& word, std::string_view suffix) {
    if (word.size() < suffix.size()) return false;
    if (!equal_ignoring_case(word.substr(word.size() - suffix.size()), suffix)) return false;
    word.remove_suffix(suffix.size());
    return true;
}

[[noreturn]] void refuse_command(std::string_view word) {
    std::string names;
    for (const std::string& name : command_names()) names += " " + name;
    throw Failure("there is no operation " + echoed(word) + "; there are:" + names);
}

}  // namespace

std::vector<std::string> command_names() {
    return split(std::string(ck_operations) + " " + std::string(miopen_bases) +
                     " rocblas-bench hipblaslt-bench",
                 ' ');
}

std::string_view program_named(std::string_view word) {
    remove_suffix_ignoring_case(word, ".exe");
    for (const std::string_view program :
         {"ckprofiler", "miopendriver", "rocblas-bench", "hipblaslt-bench", "wavetile-profiler"}) {
        // What comes before is a directory, or a log's prefix with no space after it.
        if (remove_suffix_ignoring_case(word, program)) {
            return word.empty() || !is_alphanumeric(word.back()) ? program : "";
        }
    }
    return {};
}

bool is_command(std::string_view word) {
    const std::string_view program = program_named(word);
    if (!program.empty()) return program != "wavetile-profiler";
    return is_one_of(word, ck_operations) || is_one_of(word, miopen_bases);
}

std::vector<Request> parse_command(std::span<const std::string> words, CommandAuthor author) {
    if (words.empty()) throw Failure("the command is empty");
    const std::string_view program = program_named(words[0]);
    if (program == "rocblas-bench") {
        return {parse_blas_bench(Program::rocblas_bench, words.subspan(1))};
    }
    if (program == "hipblaslt-bench") {
        return {parse_blas_bench(Program::hipblaslt_bench, words.subspan(1))};
    }
    if (program == "ckprofiler" || program == "miopendriver") {
        const bool is_ck = program == "ckprofiler";
        words = words.subspan(1);
        chosen(is_ck ? "ckProfiler's operation" : "MIOpenDriver's base",
               words.empty() ? "" : words[0], is_ck ? ck_operations : miopen_bases);
    }
    const std::string operation = lower_case(words[0]);
    if (is_one_of(operation, ck_operations)) {
        return {parse_ck_profiler(operation, words.subspan(1))};
    }
    if (!is_one_of(operation, miopen_bases)) refuse_command(words[0]);
    return parse_miopen_driver(operation, words.subspan(1), author == CommandAuthor::miopen_log);
}

std::string usage_of(std::string_view command) {
    const std::string_view program = program_named(command);
    if (program == "rocblas-bench") return blas_bench_usage(Program::rocblas_bench);
    if (program == "hipblaslt-bench") return blas_bench_usage(Program::hipblaslt_bench);
    if (program == "ckprofiler") {
        return "Usage: ckProfiler OPERATION ARGUMENT...\nOperations: " +
               std::string(ck_operations) + "\n";
    }
    if (program == "miopendriver") {
        return "Usage: MIOpenDriver BASE [FLAG VALUE]...\nBases: " + std::string(miopen_bases) +
               "\n";
    }
    if (is_one_of(command, ck_operations)) return ck_profiler_usage(lower_case(command));
    if (!is_one_of(command, miopen_bases)) refuse_command(command);
    return miopen_driver_usage(lower_case(command));
}

}  // namespace wavetile::profiler
