// `merge`: joins results that were found apart. Its inputs stay as they are.
#include <fmt/format.h>

#include <cstdlib>

#include "report/text.hpp"
#include "tool/commands.hpp"
#include "tool/session.hpp"

namespace wavetile::profiler {

int merge_command(const Options& options) {
    const std::filesystem::path destination = results_path(options);
    std::vector<std::filesystem::path> sources(options.words.begin() + 1, options.words.end());
    if (sources.empty()) sources = shard_files_of(destination);
    if (sources.empty()) {
        throw Failure("merge was given no file, and there is no shard's beside " +
                      destination.string());
    }

    bool is_whole = true;
    std::vector<tune::Entry> entries;
    for (const std::filesystem::path& path : sources) {
        if (!std::filesystem::exists(path)) throw Failure("there is no file " + path.string());
        tune::ResultsFile source(path);
        check(source.check());
        for (const tune::Entry& entry : source.entries()) entries.push_back(entry);
        is_whole &= source.skipped().empty();
    }
    tune::ResultsFile& merged = tune::results_in(destination);
    check(merged.merge(entries));
    fmt::print("{} results from {} files; {} now holds {}\n", entries.size(), sources.size(),
               printable_text(destination.string()), merged.entries().size());
    return is_whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace wavetile::profiler
