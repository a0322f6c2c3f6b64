// How programs fail: one line on stderr and a non-zero exit.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "wavetile/runtime/status.hpp"

namespace wavetile::profiler {

/// Its text is the line that the user sees.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

inline void check(const Status& status) {
    if (!status) throw Failure(status.message());
}

/// A field of one of the library's problems, and the argument that filled it.
struct Renaming {
    std::string field;
    std::string argument;
};

/// For the status of `validate`. The failure names the user's arguments in place of the fields.
void check(const Status& status, const std::vector<Renaming>& renamings);

template <class T>
T checked(Result<T> result) {
    check(result.status());
    return *std::move(result);
}

/// One line on stderr, about something that the program goes on without.
void warn(const std::string& warning);

/// `main`'s arguments, starting with the program's path.
using Words = std::span<char*>;

/// Gives the exit status of `body`, or reports what it throws.
int run_program(const std::string& name, const std::function<int()>& body);

}  // namespace wavetile::profiler
