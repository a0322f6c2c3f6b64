// Links a file's layers, and carries the shapes through them.
#include "net/network.hpp"

#include <fstream>

#include "host/failure.hpp"
#include "net/layer_sections.hpp"
#include "workload/text.hpp"

namespace wavetile::profiler::net {

namespace {

class NetworkReader {
public:
    NetworkReader(std::vector<Section> sections, const ReadingOptions& options)
        : sections_(std::move(sections)), options_(options) {}

    Network read() {
        for (Section& section : sections_) {
            if (!equal_ignoring_case(section.heading(), "DNNMark")) {
                add_layer(section);
            } else if (network_.empty()) {
                is_composed_ = section.choice<bool>(
                    "run_mode", {{"none", false}, {"standalone", false}, {"composed", true}});
                section.check_keys();
            } else {
                warn(section.source() + ": [DNNMark] comes after a layer, and so is skipped");
            }
        }
        return network_;
    }

private:
    void add_layer(Section& section) {
        const LayerReader read_kind = reader_for(section);
        Layer layer{.name = section.text("name"), .source = section.source()};
        link(section, layer);
        layer.output = layer.input;
        read_kind(section, options_.order, layer);
        section.check_keys();
        if (const Status status = validate(layer.output, "the output"); !status) {
            section.fail(status.message());
        }
        network_.push_back(layer);
    }

    /// Sets the layer's `input`, and its `producer` if it has one.
    void link(Section& section, Layer& layer) {
        const std::string previous = section.text("previous_layer");
        const bool is_input = !is_composed_ || equal_ignoring_case(previous, "null");
        Array<Long, 4> sizes{};
        std::string missing;
        for (int i = 0; i < sizes.size(); ++i) {
            const std::string key(1, "nchw"[i]);
            sizes[i] = section.whole(key, 0, 0, int_max);
            const auto given = options_.sizes.find("NCHW"[i]);
            if (is_input && given != options_.sizes.end()) sizes[i] = given->second;
            if (sizes[i] == 0) missing += ' ' + key;
        }

        if (is_input) {
            if (!missing.empty()) {
                section.fail((is_composed_ ? "a layer with previous_layer=null"
                                           : "unless run_mode is composed, every layer") +
                             (" needs n, c, h and w, and this one lacks:" + missing));
            }
            layer.input =
                TensorShape::images({sizes[0], sizes[1], sizes[2], sizes[3]}, options_.order);
            if (const Status status = validate(layer.input, "the input"); !status) {
                section.fail(status.message());
            }
        } else if (missing.empty()) {
            section.fail(
                "a layer that gives n, c, h and w is an input, and needs previous_layer=null",
                "previous_layer");
        } else {
            layer.producer = producer_named(section, previous);
            layer.input = network_[*layer.producer].output;
        }
    }

    /// The nearest one before. Letter case matters only where it tells two layers apart.
    std::size_t producer_named(const Section& section, const std::string& name) {
        if (name.empty()) {
            section.fail("previous_layer is missing: name a layer, or null for an input");
        }
        for (const bool is_exact : {true, false}) {
            for (std::size_t i = network_.size(); i-- > 0;) {
                const std::string& other = network_[i].name;
                if (is_exact ? other == name : equal_ignoring_case(other, name)) return i;
            }
        }
        std::string cause = "no layer has that name";
        for (Section& other : sections_) {
            if (!equal_ignoring_case(other.text("name"), name)) continue;
            cause = &other == &section ? "that is this layer itself"
                                       : "that layer comes later, at " + other.source();
        }
        section.fail("previous_layer is " + echoed(name) + ", but " + cause, "previous_layer");
    }

    std::vector<Section> sections_;
    const ReadingOptions& options_;
    bool is_composed_ = false;
    Network network_;
};

}  // namespace

Network read_network(std::istream& text, const std::string& file, const ReadingOptions& options) {
    Network network = NetworkReader(read_sections(text, file, options.sizes), options).read();
    if (network.empty()) throw Failure(file + ": it has no layer, such as [Convolution]");
    return network;
}

Network read_network(const std::filesystem::path& path, const ReadingOptions& options) {
    const std::string file = printable(path.string());
    std::error_code error;
    if (std::filesystem::is_directory(path, error)) throw Failure(file + ": it is a directory");
    std::ifstream text(path, std::ios::binary);
    if (!text) throw Failure(file + ": " + (error ? error.message() : "it cannot be opened"));
    return read_network(text, file, options);
}

std::string lengths_text(const TensorShape& shape) {
    std::string text;
    for (int axis = 0; axis < shape.rank; ++axis) {
        text += (axis > 0 ? "x" : "") + std::to_string(shape.lengths[axis]);
    }
    return text;
}

}  // namespace wavetile::profiler::net
