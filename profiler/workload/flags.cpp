// Another program's flags, read by a table that also says which of them can be honoured.
#include "workload/flags.hpp"

#include <algorithm>

#include "host/failure.hpp"

namespace wavetile::profiler {
namespace {

std::string_view first_name(const Flag& flag) { return flag.names.substr(0, flag.names.find(' ')); }

bool has_name(const Flag& flag, std::string_view name) {
    // MIOpenDriver's -w and -W are different flags. A short name always comes first.
    return name.size() == 2 ? first_name(flag) == name : is_one_of(name, flag.names);
}

/// Logs write whole numbers with decimals too, so 0.000000 counts as 0.
bool is_default(const Flag& flag, std::string_view value) {
    const std::size_t point = value.find('.');
    const bool is_whole = point != std::string_view::npos &&
                          value.find_first_not_of('0', point + 1) == std::string_view::npos;
    return equal_ignoring_case(is_whole ? value.substr(0, point) : value, flag.default_value);
}

}  // namespace

bool is_flag(std::string_view word) {
    if (word.size() == 2) {
        return word[0] == '-' && word[1] != '-' && word[1] != '>' && !is_digit(word[1]);
    }
    return word.size() > 2 && word.starts_with("--") && is_alphanumeric(word[2]);
}

std::string explain_flags(std::span<const Flag> table) {
    std::string text;
    const auto explain = [&](FlagUse use, const char* heading) {
        text += heading;
        for (const Flag& flag : table) {
            if (flag.use != use) continue;
            std::string line = "  " + std::string(flag.names) + "  ";
            line.resize(std::max<std::size_t>(line.size(), 32), ' ');
            line += flag.meaning;
            if (use != FlagUse::harmless && !flag.default_value.empty()) {
                line += " [" + std::string(flag.default_value) + "]";
            }
            text += line + '\n';
        }
    };
    explain(FlagUse::honoured, "Flags, with their defaults:\n");
    explain(FlagUse::harmless, "Accepted, with no effect:\n");
    explain(FlagUse::default_only, "Accepted only at the default:\n");
    return text;
}

Flags::Flags(std::span<const Flag> table, std::span<const std::string> words)
    : table_(table), given_(table.size()) {
    for (std::size_t next = 0; next < words.size();) {
        const std::string& word = words[next++];
        if (!is_flag(word)) {
            throw Failure("a flag was expected, but " + echoed(word) + " is not one");
        }
        const std::size_t equals = word.find('=', 2);
        Given given{.name = word.substr(0, equals), .value = "1"};
        const std::size_t index = position(given.name);
        if (equals != std::string::npos) {
            given.value = word.substr(equals + 1);
        } else if (next < words.size() && !is_flag(words[next])) {
            given.value = words[next++];
        } else if (table[index].value == FlagValue::required) {
            throw Failure(given.name + " needs a value");
        }
        given_[index] = std::move(given);
    }
    for (std::size_t index = 0; index < table.size(); ++index) {
        const Flag& flag = table[index];
        const std::optional<Given>& given = given_[index];
        if (given && flag.use == FlagUse::default_only && !is_default(flag, given->value)) {
            refuse(given->name, "there is no support for " + std::string(flag.meaning));
        }
    }
}

std::size_t Flags::position(std::string_view flag) const {
    for (std::size_t index = 0; index < table_.size(); ++index) {
        if (has_name(table_[index], flag)) return index;
    }
    throw Failure("the flag " + echoed(flag) + " is not supported");
}

bool Flags::has(std::string_view flag) const { return given_[position(flag)].has_value(); }

std::string Flags::name(std::string_view flag) const {
    const std::optional<Given>& given = given_[position(flag)];
    return given ? given->name : std::string(flag);
}

std::string Flags::text(std::string_view flag) const {
    const std::size_t index = position(flag);
    const std::optional<Given>& given = given_[index];
    return given ? given->value : std::string(table_[index].default_value);
}

Argument Flags::whole(std::string_view flag, Long least, Long most) const {
    return whole_number(name(flag), text(flag), least, most);
}

double Flags::real(std::string_view flag) const { return real_number(name(flag), text(flag)); }

bool Flags::is_on(std::string_view flag) const { return whole(flag, 0, 1).value == 1; }

int Flags::choice(std::string_view flag, std::string_view choices) const {
    return chosen(name(flag), text(flag), choices);
}

void Flags::refuse(std::string_view flag, const std::string& reason) const {
    throw Failure(name(flag) + " is " + echoed(text(flag)) + ", but " + reason);
}

void choose_instance(RunSettings& settings, const Flags& flags, std::string_view flag) {
    const std::string value = flags.text(flag);
    if (value.find_first_not_of("+-0123456789") != std::string::npos) {
        settings.choice = InstanceChoice::by_name;
        settings.instance_name = value;
    } else if (const Long index = flags.whole(flag).value; index >= 0) {
        settings.choice = InstanceChoice::by_index;
        settings.instance_index = index;
    }
}

void choose_instance_or_plan(RunSettings& settings, const Flags& flags, std::string_view flag) {
    choose_instance(settings, flags, flag);
    if (settings.choice == InstanceChoice::by_index && settings.instance_index == 0) {
        settings.choice = InstanceChoice::planned;
    }
}

}  // namespace wavetile::profiler
