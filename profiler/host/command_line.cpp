// Parses command lines with CLI11, which only this file includes because it is slow to compile.
#include "host/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <cstdio>

#include "host/parsed_number.hpp"
#include "wavetile/runtime/device.hpp"

namespace wavetile::profiler {

namespace {

std::vector<std::string> target_names() {
    std::vector<std::string> names;
    for (const Target target : all_targets) names.emplace_back(facts_of(target).name);
    return names;
}

// CLI11's own conversion would take "0x10", and read "010" as 8.
DriverArgument read_integer(const Parameter& parameter, const std::string& text) {
    const std::string name = parameter.name;
    const char* end = text.data() + text.size();
    Long value = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error == std::errc::invalid_argument || stop != end) {
        throw Failure(name + " is \"" + text + "\", which is not an integer");
    }
    const bool overflows = error == std::errc::result_out_of_range;
    if (overflows ? text.starts_with('-') : value < parameter.least) {
        throw Failure(name + " is " + text + ", but must be at least " +
                      std::to_string(parameter.least));
    }
    if (overflows || value > int_max) {
        throw Failure(name + " is " + text + ", but must be at most " + std::to_string(int_max));
    }
    return {.name = name, .value = value};
}

std::size_t read_type(const Usage& usage, const std::string& text) {
    const std::string name = usual_type_name(text);
    for (std::size_t i = 0; i < usage.types.size(); ++i) {
        if (usage.types[i] == name) return i;
    }
    throw Failure("--type is \"" + text + "\", but must be " + listed(usage.types, "or"));
}

void check_count(const Usage& usage, const std::vector<Parameter>& parameters, std::size_t given) {
    const std::size_t fewest = usage.parameters.size();
    const std::size_t most = parameters.size();
    if (given == fewest || given == most) return;
    const std::string expected =
        std::to_string(fewest) + (most > fewest ? " or " + std::to_string(most) : "");
    const std::string fault = given < most
                                  ? parameters[given].name + std::string(" is missing")
                                  : parameters.back().name + std::string(" must be the last");
    throw Failure(fault + ": expected " + expected + " arguments but got " + std::to_string(given) +
                  " (--help lists them)");
}

/// CLI11 found no place for these words. Each is a surplus argument, or an unknown option, which
/// throws.
std::size_t count_surplus(const std::vector<std::string>& words) {
    std::size_t surplus = 0;
    for (const std::string& word : words) {
        if (word == "--") continue;
        const bool is_negative_number = word.find_first_of("0123456789") == 1;
        if (word.starts_with('-') && !is_negative_number) {
            throw Failure('"' + word +
                          "\" is neither an integer nor an option (--help lists them)");
        }
        ++surplus;
    }
    return surplus;
}

}  // namespace

const DriverArgument* CommandLine::find(std::string_view name) const {
    for (const DriverArgument& candidate : arguments) {
        if (candidate.name == name) return &candidate;
    }
    return nullptr;
}

const DriverArgument& CommandLine::argument(std::string_view name) const {
    if (const DriverArgument* found = find(name)) return *found;
    throw Failure(std::string(name) + " is missing");
}

std::optional<CommandLine> parse(const Usage& usage, Words words) {
    CLI::App app(usage.summary, usage.program);
    app.allow_extras()->footer("Example:\n  " + usage.program + ' ' + usage.example);
    app.get_formatter()->label("REQUIRED", "");
    app.get_formatter()->column_width(22);

    std::vector<Parameter> parameters = usage.parameters;
    for (const Parameter& parameter : usage.optional_parameters) parameters.push_back(parameter);
    std::vector<std::string> texts(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        app.add_option(parameters[i].name, texts[i], parameters[i].help)
            ->type_name("")
            ->required(i < usage.parameters.size());
    }
    std::string type = usage.types.front();
    app.add_option("--type", type,
                   "The inputs' type, by default " + type + ":\n" + listed(usage.types, "or"))
        ->type_name("NAME");
    std::string target;
    app.add_option("--target", target,
                   "The chip to emulate, by default gfx908; on a GPU, the chip it must be:\n" +
                       listed(target_names(), "or"))
        ->type_name("NAME");
    CommandLine line;
    app.add_flag("--check", line.inspection.checks, check_help);
    app.add_flag("--stats", line.inspection.counts, stats_help);
    app.add_option("--capture", line.capture_directory,
                   "Emulator only: write the launches there, with AMD code objects,\n"
                   "for a simulator or a GPU to replay")
        ->type_name("DIR");

    try {
        app.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::CallForHelp&) {
        static_cast<void>(std::fputs(app.help().c_str(), stdout));
        return std::nullopt;
    } catch (const CLI::RequiredError&) {  // NOLINT(bugprone-empty-catch): `check_count` says more.
    }

    std::size_t given = count_surplus(app.remaining());
    for (const Parameter& parameter : parameters) given += app.count(parameter.name);
    check_count(usage, parameters, given);

    for (std::size_t i = 0; i < given; ++i) {
        line.arguments.push_back(read_integer(parameters[i], texts[i]));
    }
    line.type = read_type(usage, type);
    if (app.count("--target") > 0) line.target = read_target(target);
    for (const char* option : {"--check", "--stats", "--capture"}) {
        if (app.count(option) > 0) require_emulator(option);
    }
    if (app.count("--capture") > 0 && line.capture_directory.empty()) {
        throw Failure("--capture is empty");
    }
    return line;
}

Target read_target(const std::string& text) {
    if (const auto target = target_named(text)) return *target;
    throw Failure("--target is \"" + text + "\", but must be " + listed(target_names(), "or"));
}

std::string usual_type_name(const std::string& text) {
    if (text.starts_with("fp")) return 'f' + text.substr(2);
    return text.starts_with("int") ? 'i' + text.substr(3) : text;
}

Long count_in(const std::string& name, const std::string& text, Long least) {
    if (const auto count = parsed_number<int>(text); count && *count >= least) return *count;
    throw Failure(name + " is \"" + text + "\", but must be a whole number from " +
                  std::to_string(least) + " to " + std::to_string(int_max));
}

GivenOptions parse_options(const std::string& program, const std::string& other_words,
                           const std::string& summary, const std::vector<Option>& options,
                           Words words) {
    CLI::App app(summary, program);
    app.allow_extras()->set_help_flag();
    app.get_formatter()->column_width(24);
    GivenOptions given;
    app.add_flag("-h,--help", given.asks_for_help, "Print this, or a command's arguments");
    std::vector<std::string> texts(options.size());
    for (std::size_t i = 0; i < options.size(); ++i) {
        const auto& [name, value_name, help] = options[i];
        if (value_name == nullptr) {
            app.add_flag(name)->description(help);
        } else {
            app.add_option(name, texts[i], help)->type_name(value_name);
        }
    }
    app.parse(static_cast<int>(words.size()), words.data());
    for (std::size_t i = 0; i < options.size(); ++i) {
        if (app.count(options[i].name) == 0) continue;
        if (options[i].value_name != nullptr && texts[i].empty()) {
            throw Failure(std::string(options[i].name) + " is empty");
        }
        given.values[options[i].name] = texts[i];
    }
    given.rest = app.remaining();
    given.help = app.help();
    constexpr std::string_view usage_end = "[OPTIONS]";
    if (const auto at = given.help.find(usage_end);
        at < given.help.size() && !other_words.empty()) {
        given.help.insert(at + usage_end.size(), ' ' + other_words);
    }
    return given;
}

void require_emulator(const std::string& option) {
    if (backend_name == std::string_view("emulator")) return;
    throw Failure(option + " needs the emulator, but this program was built for " + backend_name +
                  " (configure with -DWAVETILE_BACKEND=emulator)");
}

Device select_device(std::optional<Target> target) {
    check(current_device().status());
    if (target) {
        if (const Status status = select_target(*target); !status) {
            throw Failure("--target: " + status.message());
        }
    }
    return checked(current_device());
}

std::string listed(const std::vector<std::string>& items, const char* last_word) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i > 0) text += i + 1 < items.size() ? ", " : ' ' + std::string(last_word) + ' ';
        text += items[i];
    }
    return text;
}

}  // namespace wavetile::profiler
