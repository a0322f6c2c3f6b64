// Another program's flags, read by a table that also says which of them can be honoured.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workload/request.hpp"
#include "workload/text.hpp"

namespace wavetile::profiler {

enum class FlagUse {
    honoured,
    /// It cannot change what is computed.
    harmless,
    /// Anything but the default is refused.
    default_only,
};

/// A flag whose value is optional means 1 when it stands alone.
enum class FlagValue { required, optional };

struct Flag {
    /// Spaces separate them. Code asks for a flag by any one.
    std::string_view names;
    std::string_view default_value;
    std::string_view meaning;
    FlagUse use = FlagUse::honoured;
    FlagValue value = FlagValue::required;
};

/// Whether it has the form of a flag rather than of a value, such as -1.
bool is_flag(std::string_view word);

/// One line for each flag, grouped by use.
std::string explain_flags(std::span<const Flag> table);

/// The last repeat of a flag wins. Long names may be in any case and may be joined to their value
/// by `=`. Every `Failure` names the flag as it was written.
class Flags {
public:
    Flags(std::span<const Flag> table, std::span<const std::string> words);

    bool has(std::string_view flag) const;
    std::string name(std::string_view flag) const;
    std::string text(std::string_view flag) const;
    Argument whole(std::string_view flag, Long least = -largest_argument,
                   Long most = largest_argument) const;
    double real(std::string_view flag) const;
    bool is_on(std::string_view flag) const;
    int choice(std::string_view flag, std::string_view choices) const;
    /// Throws "FLAG is VALUE, but REASON".
    [[noreturn]] void refuse(std::string_view flag, const std::string& reason) const;

private:
    struct Given {
        std::string name;
        std::string value;
    };

    std::size_t position(std::string_view flag) const;

    std::span<const Flag> table_;
    std::vector<std::optional<Given>> given_;
};

/// Follows a flag whose value is an instance's index or name. A negative index picks none.
void choose_instance(RunSettings& settings, const Flags& flags, std::string_view flag);
/// The same, for a program in which index 0 asks for the library's own choice.
void choose_instance_or_plan(RunSettings& settings, const Flags& flags, std::string_view flag);

}  // namespace wavetile::profiler
