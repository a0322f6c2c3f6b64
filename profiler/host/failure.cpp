// Turns exceptions and lost output into one line and an exit status.
#include "host/failure.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <sstream>

namespace wavetile::profiler {

void check(const Status& status, const std::vector<Renaming>& renamings) {
    if (status) return;
    std::string message;
    std::istringstream words(status.message());
    for (std::string word; words >> word;) {
        const auto match = std::ranges::find(renamings, word, &Renaming::field);
        if (!message.empty()) message += ' ';
        message += match == renamings.end() ? word : match->argument;
    }
    throw Failure(message);
}

void warn(const std::string& warning) {
    static_cast<void>(std::fputs(("warning: " + warning + '\n').c_str(), stderr));
}

int run_program(const std::string& name, const std::function<int()>& body) {
    std::string cause;
    try {
        const int status = body();
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
        cause = "the output could not be written";
    } catch (const std::bad_alloc&) {
        cause = "the host is out of memory";
    } catch (const std::exception& error) {
        cause = error.what();
    }
    // The cause may quote an argument, which may hold anything.
    for (char& letter : cause) {
        if (std::iscntrl(static_cast<unsigned char>(letter)) != 0) letter = '?';
    }
    static_cast<void>(std::fflush(stdout));
    static_cast<void>(std::fputs((name + ": " + cause + '\n').c_str(), stderr));
    return EXIT_FAILURE;
}

}  // namespace wavetile::profiler
