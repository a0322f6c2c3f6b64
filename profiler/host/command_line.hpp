// Command lines: the drivers' positional integers, and options.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/failure.hpp"
#include "host/inspected_run.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/runtime/description.hpp"

namespace wavetile::profiler {

/// One of a driver's positional integers.
struct Parameter {
    const char* name;
    std::string help;
    Long least = -int_max;
};

struct Usage {
    std::string program{};
    std::string summary{};
    std::vector<Parameter> parameters;
    /// These follow the others, all together or not at all.
    std::vector<Parameter> optional_parameters{};
    /// What `--type` takes. The first is the default.
    std::vector<std::string> types{};
    /// Arguments that make a good first run.
    std::string example{};
};

struct DriverArgument {
    std::string name;
    Long value;

    /// The start of a complaint, such as "Hi is 0".
    std::string stated() const { return name + " is " + std::to_string(value); }
};

struct CommandLine {
    std::vector<DriverArgument> arguments;
    /// An index into `Usage::types`.
    std::size_t type = 0;
    std::optional<Target> target{};
    InspectionFlags inspection{};
    /// Empty if it was not given.
    std::string capture_directory{};

    /// Null for an optional argument that was not given.
    const DriverArgument* find(std::string_view name) const;
    const DriverArgument& argument(std::string_view name) const;
    Long operator[](std::string_view name) const { return argument(name).value; }
};

/// Gives nothing once it has answered `--help`. Throws a `Failure` that names a bad argument.
std::optional<CommandLine> parse(const Usage& usage, Words words);

struct Option {
    const char* name;
    /// Null for a switch.
    const char* value_name;
    const char* help;
};

struct GivenOptions {
    /// By the option's name. A switch's value is empty.
    std::map<std::string, std::string> values;
    /// The other words, in order.
    std::vector<std::string> rest;
    bool asks_for_help = false;
    std::string help;
};

/// For a program whose other words, flags included, are not its own to parse. The usage line ends
/// with `other_words`.
GivenOptions parse_options(const std::string& program, const std::string& other_words,
                           const std::string& summary, const std::vector<Option>& options,
                           Words words);

/// The value of the option `name`, from `least` up to the largest `int`.
Long count_in(const std::string& name, const std::string& text, Long least);
/// The value of `--target`.
Target read_target(const std::string& text);
/// Our name for a type that may be spelled as other libraries do: fp16, fp32, fp64, int8.
std::string usual_type_name(const std::string& text);

/// Throws a `Failure` in a build for a GPU.
void require_emulator(const std::string& option);

/// The device that `--target` asks for, or else the one that is there.
Device select_device(std::optional<Target> target);

/// "a, b or c", or with another last word.
std::string listed(const std::vector<std::string>& items, const char* last_word);

}  // namespace wavetile::profiler
