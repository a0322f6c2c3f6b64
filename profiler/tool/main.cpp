// wavetile-profiler: sweeps, runs and tunes problems given as command lines or in files.
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "net/net_command.hpp"
#include "tool/commands.hpp"

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    return profiler::run_program("wavetile-profiler", [&] {
        if (argc > 1 && std::string_view(argv[1]) == "net") {
            return profiler::net::net_command(profiler::Words(argv, argc));
        }
        const profiler::Options options =
            profiler::parse_profiler_options(profiler::Words(argv, argc));
        if (!options.help.empty()) {
            static_cast<void>(std::fputs(options.help.c_str(), stdout));
            return EXIT_SUCCESS;
        }
        if (options.command == profiler::Command::sweep) return profiler::sweep_command(options);
        if (options.command == profiler::Command::merge) return profiler::merge_command(options);
        return profiler::files_command(options);
    });
}
