#include "net/net_options.hpp"

#include <algorithm>

#include "host/command_line.hpp"

namespace wavetile::profiler::net {

namespace {

struct SizeOption {
    const char* name;
    char placeholder;
    const char* help;
};

constexpr SizeOption size_options[] = {
    {"--batch", 'N', "Replaces n of every input, and fills $N (by default 64)"},
    {"--channels", 'C', "Likewise c and $C (3)"},
    {"--height", 'H', "Likewise h and $H (32)"},
    {"--width", 'W', "Likewise w and $W (32)"},
    {"--filters", 'K', "Fills a template's $K (128)"},
    {"--kernel", 'S', "Likewise $S (3)"},
    {"--stride", 'U', "Likewise $U (1)"},
    {"--pad", 'P', "Likewise $P (1)"}};

std::vector<Option> known_options() {
    std::vector<Option> options{
        {"--config", "FILE", "The network. These first four may have one dash, as in DNNMark"},
        {"--warmup", "0|1", "Run 5 more passes that are not timed"},
        {"--iterations", "N", "Timed passes, by default 1"},
        {"--debuginfo", "0|1", "Log every timed call to stderr"},
        {"--pass", "NAME", "forward, backward or both (the default)"},
        {"--verify", nullptr, "Check every step against the host's reference"},
        {"--dry-run", nullptr, "List the steps and their shapes, and run nothing"},
        {"--type", "NAME", "f32 (the default), f16 or bf16"},
        {"--layout", "NAME", "nchw (the default) or nhwc"},
        {"--target", "NAME", "The chip to emulate; on a GPU, the chip it must be"},
        {"--results", "FILE", "The tuning results, by default the file that planning reads"},
        {"--csv", "FILE", "Write every step's figures as a table"},
        {"--json", "FILE", "The same, as JSON"},
        {"--html", "FILE", "A self-contained report with a roofline plot"}};
    for (const SizeOption& size : size_options) options.push_back({size.name, "N", size.help});
    return options;
}

/// It drops the word "net", and gives DNNMark's flags the second dash that the parser wants.
GivenOptions given_options(Words words) {
    std::vector<std::string> texts{words.front()};
    for (const std::string_view word : words.subspan(2)) {
        const std::string_view flag = word.substr(0, word.find('='));
        const bool is_dnnmarks =
            flag == "-config" || flag == "-warmup" || flag == "-iterations" || flag == "-debuginfo";
        texts.emplace_back(is_dnnmarks ? "-" : "").append(word);
    }
    std::vector<char*> pointers;
    pointers.reserve(texts.size());
    for (std::string& text : texts) pointers.push_back(text.data());
    return parse_options("wavetile-profiler net", "FILE",
                         "Times each layer of a network that one of DNNMark's files describes.",
                         known_options(), pointers);
}

std::size_t choice_in(const std::string& name, const std::string& text,
                      const std::vector<std::string>& choices) {
    const auto found = std::ranges::find(choices, text);
    if (found != choices.end()) return found - choices.begin();
    throw Failure(name + " is \"" + text + "\", but must be " + listed(choices, "or"));
}

void apply_option(const std::string& name, const std::string& value, NetOptions& options) {
    if (name == "--config") options.common.words.push_back(value);
    if (name == "--warmup") options.warms_up = count_in(name, value, 0) != 0;
    if (name == "--iterations") options.iterations = count_in(name, value, 1);
    if (name == "--debuginfo") options.logs_each_call = count_in(name, value, 0) != 0;
    if (name == "--pass") {
        options.passes =
            static_cast<Passes>(choice_in(name, value, {"forward", "backward", "both"}));
    }
    if (name == "--verify") options.verifies = true;
    if (name == "--dry-run") options.common.is_dry_run = true;
    if (name == "--type") {
        options.type = usual_type_name(value);
        choice_in(name, options.type, {"f32", "f16", "bf16"});
    }
    if (name == "--layout") {
        const bool is_nchw = choice_in(name, value, {"nchw", "nhwc", "NCHW", "NHWC"}) % 2 == 0;
        options.reading.order = is_nchw ? Nchw::order : Nhwc::order;
    }
    if (name == "--target") options.common.target = read_target(value);
    if (name == "--results") options.common.results_file = value;
    if (name == "--csv") options.common.csv_file = value;
    if (name == "--json") options.common.json_file = value;
    if (name == "--html") options.common.html_file = value;
    for (const SizeOption& size : size_options) {
        if (name != size.name) continue;
        options.reading.sizes[size.placeholder] = count_in(name, value, name == "--pad" ? 0 : 1);
    }
}

}  // namespace

NetOptions parse_net_options(Words words) {
    const GivenOptions given = given_options(words);
    NetOptions options;
    if (given.asks_for_help) {
        options.common.help = given.help;
        return options;
    }
    for (const char* word : words) {
        options.common.command_line += (word == words.front() ? "" : " ") + std::string(word);
    }
    for (const std::string& word : given.rest) {
        if (word.starts_with('-')) {
            throw Failure("net has no option " + word + " (net --help lists them)");
        }
        options.common.words.push_back(word);
    }
    for (const auto& [name, value] : given.values) apply_option(name, value, options);
    if (options.common.words.size() != 1) {
        throw Failure("net takes one file, as in net -config FILE, but was given " +
                      std::to_string(options.common.words.size()));
    }
    return options;
}

}  // namespace wavetile::profiler::net
