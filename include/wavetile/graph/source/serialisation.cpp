#include "wavetile/graph/source/serialisation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>

#include "wavetile/graph/source/validation.hpp"

namespace wavetile::graph::detail {

namespace {

using Json = nlohmann::json;

constexpr std::int64_t format_version = 1;
constexpr std::size_t most_json_bytes = std::size_t{16} << 20;
constexpr std::string_view frame_mark = "wtgraph\n";
constexpr std::size_t frame_bytes = frame_mark.size() + 2 * sizeof(std::uint64_t);

[[noreturn]] void malformed(const std::string& fault) {
    fail(ErrorCode::UNSUPPORTED_GRAPH_FORMAT, fault);
}

/// Writing checks it too, so that nothing is stored that cannot be read.
void check_length(const std::string& json) {
    if (json.size() > most_json_bytes) malformed("the graph has more than 16 MiB");
}

template <class Enum>
concept NamedEnum = requires { enumerators_of(Enum{}); };

/// Calls `visit(key, field)` on each.
template <class SomeParameters, class Visit>
void for_each_parameter(SomeParameters& parameters, const Visit& visit) {
    visit("pre_padding", parameters.pre_padding);
    visit("post_padding", parameters.post_padding);
    visit("stride", parameters.stride);
    visit("dilation", parameters.dilation);
    visit("window", parameters.window);
    visit("conv_mode", parameters.convolution_mode);
    visit("operation", parameters.pointwise_mode);
    visit("reduction_mode", parameters.reduction_mode);
    visit("forward_phase", parameters.forward_phase);
    visit("resample_mode", parameters.resample_mode);
    visit("padding_mode", parameters.padding_mode);
    visit("axis", parameters.axis);
    visit("normalized_dim_count", parameters.normalized_dim_count);
    visit("relu_lower_clip", parameters.relu_lower_clip);
    visit("relu_upper_clip", parameters.relu_upper_clip);
    visit("relu_lower_clip_slope", parameters.relu_lower_clip_slope);
    visit("swish_beta", parameters.swish_beta);
    visit("elu_alpha", parameters.elu_alpha);
    visit("softplus_beta", parameters.softplus_beta);
}

// Writing.

Json encoded(std::int64_t number) { return number; }
Json encoded(const std::string& text) { return text; }
Json encoded(const Sizes& sizes) { return sizes; }
Json encoded(NamedEnum auto value) { return name_of(value); }

/// JSON has no numbers for the infinities and NaN.
Json encoded(double number) {
    if (std::isfinite(number)) return number;
    return std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf";
}

template <class T>
Json encoded(const std::optional<T>& value) {
    return value ? encoded(*value) : Json();
}

Json encoded(const Slots& slots) {
    Json json = Json::object();
    for (const auto& [slot, tensor] : slots) json[slot] = tensor->get_uid();
    return json;
}

Json encoded(const TensorAttributes& tensor) {
    Json json;
    json["uid"] = tensor.get_uid();
    json["name"] = tensor.get_name();
    json["data_type"] = encoded(tensor.get_data_type());
    json["dims"] = tensor.get_dim();
    json["strides"] = tensor.get_stride();
    json["virtual"] = tensor.get_is_virtual();
    json["alignment"] = tensor.get_alignment();
    if (tensor.get_is_pass_by_value()) json["pass_by_value"] = true;
    if (tensor.get_value()) json["value"] = encoded(tensor.get_value());
    return json;
}

Json encoded(const Node& node) {
    Json json;
    json["name"] = node.name;
    json["type"] = encoded(node.kind);
    json["compute_data_type"] = encoded(node.compute_type);
    json["inputs"] = encoded(node.inputs);
    json["outputs"] = encoded(node.outputs);
    Json& parameters = json["parameters"] = Json::object();
    for_each_parameter(node.parameters, [&](const char* key, const auto& field) {
        parameters[key] = encoded(field);
    });
    // Parameters that are at their defaults are left out.
    const Parameters usual;
    for_each_parameter(usual, [&](const char* key, const auto& field) {
        if (parameters[key] == encoded(field)) parameters.erase(key);
    });
    return json;
}

Json encoded(const PlanRecord& plan) {
    Json json;
    json["engine"] = plan.engine;
    json["solutions"] = plan.solutions;
    Json& knobs = json["knobs"] = Json::object();
    for (const auto& [id, value] : plan.knobs) {
        knobs[id] = std::visit([](const auto& given) { return encoded(given); }, value);
    }
    return json;
}

// Reading. A value's place, such as "nodes[2].inputs", is for messages.

struct Placed {
    const Json& json;
    std::string place;

    void expect(bool holds, const char* wanted) const {
        if (!holds) malformed(place + " must be " + wanted);
    }
    Placed member(const std::string& key) const {
        return {json.at(key), place.empty() ? key : place + '.' + key};
    }
    std::vector<Placed> items() const {
        expect(json.is_array(), "a list");
        std::vector<Placed> all;
        for (const Json& item : json) {
            all.push_back({item, place + '[' + std::to_string(all.size()) + ']'});
        }
        return all;
    }
    std::vector<std::string> keys() const {
        expect(json.is_object(), "an object");
        std::vector<std::string> all;
        for (auto next = json.begin(); next != json.end(); ++next) all.push_back(next.key());
        return all;
    }
};

void decode(const Placed& from, bool& flag) {
    from.expect(from.json.is_boolean(), "true or false");
    flag = from.json.get<bool>();
}

void decode(const Placed& from, std::int64_t& number) {
    const bool is_too_large = from.json.is_number_unsigned() && from.json.get<std::int64_t>() < 0;
    from.expect(from.json.is_number_integer() && !is_too_large, "an integer of 64 bits");
    number = from.json.get<std::int64_t>();
}

void decode(const Placed& from, std::string& text) {
    from.expect(from.json.is_string(), "text");
    text = from.json.get<std::string>();
}

template <std::floating_point Real>
void decode(const Placed& from, Real& number) {
    using Limits = std::numeric_limits<Real>;
    for (const Real special : {Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()}) {
        number = special;
        if (from.json.is_string() && from.json == encoded(double{special})) return;
    }
    from.expect(from.json.is_number() && std::abs(from.json.get<double>()) <= Limits::max(),
                R"(a number within its type's range, "inf", "-inf" or "nan")");
    number = from.json.get<Real>();
}

template <NamedEnum Enum>
void decode(const Placed& from, Enum& value) {
    std::string name;
    decode(from, name);
    const auto named = enumerator_named<Enum>(name);
    if (!named) {
        malformed(from.place + " is " + in_quotes(name) + ", but must be one of " +
                  std::string(enumerators_of(value)));
    }
    value = *named;
}

template <class T>
void decode(const Placed& from, std::vector<T>& list) {
    for (const Placed& item : from.items()) decode(item, list.emplace_back());
}

template <class T>
void decode(const Placed& from, std::optional<T>& value) {
    decode(from, value.emplace());
}

/// Reads an object's members. One that is never asked for is an error, since a misspelt key would
/// otherwise change the graph's meaning in silence.
class Members {
public:
    explicit Members(Placed object) : object_(std::move(object)) {
        for (std::string& key : object_.keys()) unread_.insert(std::move(key));
    }

    /// Null counts as absent.
    std::optional<Placed> find(const std::string& key) {
        if (unread_.erase(key) == 0 || object_.json.at(key).is_null()) return std::nullopt;
        return object_.member(key);
    }
    Placed at(const std::string& key) {
        auto found = find(key);
        if (!found) malformed(subject() + " lacks " + in_quotes(key));
        return *std::move(found);
    }
    template <class T>
    T needed(const std::string& key) {
        T value{};
        decode(at(key), value);
        return value;
    }
    template <class T>
    T optional(const std::string& key, T value = {}) {
        if (const auto found = find(key)) decode(*found, value);
        return value;
    }
    void finish() const {
        if (!unread_.empty()) {
            malformed(subject() + " has the unknown key " + in_quotes(*unread_.begin()));
        }
    }

private:
    std::string subject() const { return object_.place.empty() ? "the graph" : object_.place; }

    Placed object_;
    std::set<std::string> unread_;
};

TensorPointer tensor_in(const Placed& from) {
    Members members(from);
    auto tensor = std::make_shared<TensorAttributes>();
    tensor->set_is_pass_by_value(members.optional<bool>("pass_by_value"));
    if (const auto value = members.optional<std::optional<double>>("value")) {
        tensor->set_value(*value);
    }
    tensor->set_uid(members.needed<std::int64_t>("uid"))
        .set_name(members.optional<std::string>("name"))
        .set_data_type(members.optional<DataType>("data_type"))
        .set_dim(members.optional<Sizes>("dims"))
        .set_stride(members.optional<Sizes>("strides"))
        .set_is_virtual(members.needed<bool>("virtual"))
        .set_alignment(members.optional("alignment", tensor->get_alignment()));
    members.finish();
    return tensor;
}

using TensorsByUid = std::map<std::int64_t, TensorPointer>;

Slots slots_in(const Placed& from, const TensorsByUid& tensors) {
    Slots slots;
    for (const std::string& slot : from.keys()) {
        std::int64_t uid = 0;
        decode(from.member(slot), uid);
        from.member(slot).expect(tensors.contains(uid), "the uid of one of the tensors");
        slots[slot] = tensors.at(uid);
    }
    return slots;
}

Node node_in(const Placed& from, const TensorsByUid& tensors) {
    Members members(from);
    Node node{.kind = members.needed<NodeKind>("type"),
              .name = members.optional("name", from.place),
              .compute_type = members.optional<DataType>("compute_data_type"),
              .inputs = slots_in(members.at("inputs"), tensors),
              .outputs = slots_in(members.at("outputs"), tensors)};
    if (const auto given = members.find("parameters")) {
        Members parameters(*given);
        for_each_parameter(node.parameters, [&](const char* key, auto& field) {
            field = parameters.optional(key, field);
        });
        parameters.finish();
    }
    members.finish();
    return node;
}

PlanRecord plan_in(const Placed& from) {
    Members members(from);
    PlanRecord plan{.engine = members.needed<std::string>("engine"),
                    .solutions = members.needed<std::vector<std::string>>("solutions")};
    const Placed knobs = members.at("knobs");
    for (const std::string& id : knobs.keys()) {
        const Placed value = knobs.member(id);
        if (value.json.is_string()) {
            decode(value, plan.knobs[id].emplace<std::string>());
        } else {
            decode(value, plan.knobs[id].emplace<std::int64_t>());
        }
    }
    members.finish();
    return plan;
}

/// It stops at more depth or more objects than any valid graph has, and at a repeated key.
Json parsed(const std::string& text) {
    check_length(text);
    constexpr int deepest = 6;
    // A node is four objects, and has at most twelve tensors.
    constexpr std::size_t most_objects = 16 * most_nodes + 8;
    std::size_t objects = 0;
    std::vector<std::set<std::string>> keys;
    const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
        if (depth > deepest) malformed("the JSON is nested more deeply than any graph");
        if (event == Json::parse_event_t::object_start) {
            if (++objects > most_objects) malformed("the JSON has more objects than any graph");
            keys.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            keys.pop_back();
        } else if (event == Json::parse_event_t::key) {
            const auto key = value.get<std::string>();
            if (!keys.back().insert(key).second) {
                malformed("an object has the key " + in_quotes(key) + " twice");
            }
        }
        return true;
    };
    try {
        return Json::parse(text, watch);
    } catch (const Json::exception& error) {
        constexpr std::size_t longest_message = 300;
        malformed("the graph is not JSON: " + std::string(error.what()).substr(0, longest_message));
    }
}

std::uint64_t checksum_of(const std::string& json) { return engine_id(json); }

}  // namespace

std::string to_json(const Description& graph, const PlanRecord* plan) {
    Json json;
    json["format_version"] = format_version;
    json["name"] = graph.name;
    json["io_data_type"] = encoded(graph.io_type);
    json["intermediate_data_type"] = encoded(graph.intermediate_type);
    json["compute_data_type"] = encoded(graph.compute_type);
    if (graph.preferred_engine) json["preferred_engine_id"] = *graph.preferred_engine;
    for (const TensorPointer& tensor : graph.tensors()) json["tensors"].push_back(encoded(*tensor));
    for (const Node& node : graph.nodes) json["nodes"].push_back(encoded(node));
    if (plan != nullptr) json["plan"] = encoded(*plan);
    std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
    check_length(text);
    return text;
}

StoredGraph from_json(const std::string& text) {
    const Json json = parsed(text);
    if (!json.is_object()) malformed("the graph must be a JSON object");
    Members members({json, ""});
    if (const auto version = members.needed<std::int64_t>("format_version");
        version != format_version) {
        malformed("the graph is of format version " + std::to_string(version) +
                  ", but this release reads only version " + std::to_string(format_version));
    }
    Description graph{
        .name = members.optional<std::string>("name"),
        .io_type = members.optional<DataType>("io_data_type"),
        .intermediate_type = members.optional<DataType>("intermediate_data_type"),
        .compute_type = members.optional<DataType>("compute_data_type"),
        .preferred_engine = members.optional<std::optional<std::int64_t>>("preferred_engine_id")};
    TensorsByUid tensors;
    for (const Placed& item : members.at("tensors").items()) {
        const TensorPointer tensor = tensor_in(item);
        if (tensors.emplace(tensor->get_uid(), tensor).second) continue;
        malformed(label_of(*tensor) + " has the uid of an earlier tensor");
    }
    for (const Placed& item : members.at("nodes").items()) {
        graph.nodes.push_back(node_in(item, tensors));
    }
    StoredGraph stored{.graph = std::move(graph), .plan = std::nullopt};
    if (const auto plan = members.find("plan")) stored.plan = plan_in(*plan);
    members.finish();
    return stored;
}

std::vector<std::uint8_t> framed(const std::string& json) {
    std::string text(frame_mark);
    for (const std::uint64_t number : {std::uint64_t{json.size()}, checksum_of(json)}) {
        for (int shift = 0; shift < 64; shift += 8) text += static_cast<char>(number >> shift);
    }
    text += json;
    return {text.begin(), text.end()};
}

std::string unframed(const std::vector<std::uint8_t>& bytes) {
    if (bytes.size() < frame_bytes ||
        !std::equal(frame_mark.begin(), frame_mark.end(), bytes.begin())) {
        malformed("the bytes do not start with the header of a wavetile graph");
    }
    const auto number_at = [&](std::size_t offset) {
        std::uint64_t number = 0;
        for (int i = 0; i < 8; ++i) number |= std::uint64_t{bytes[offset + i]} << 8 * i;
        return number;
    };
    const std::uint64_t length = number_at(frame_mark.size());
    if (length != bytes.size() - frame_bytes) {
        malformed("the header promises " + std::to_string(length) + " bytes, but " +
                  std::to_string(bytes.size() - frame_bytes) + " follow it");
    }
    std::string json(bytes.begin() + frame_bytes, bytes.end());
    if (checksum_of(json) != number_at(frame_mark.size() + 8)) {
        malformed("the bytes are damaged: their checksum does not match");
    }
    return json;
}

}  // namespace wavetile::graph::detail
