// Stored graphs. Every release must open the samples of version 1, so they are never to be changed.
#include <cctype>
#include <limits>
#include <set>

#include "graph/harness.hpp"
#include "support/random.hpp"

namespace wavetile::graph::test {
namespace {

class Serialisation : public GraphTest {
protected:
    /// With the first `from` replaced.
    Error read_changed(const std::string& from, const std::string& to) {
        std::string text = sample;
        return graph.deserialize(text.replace(text.find(from), from.size(), to));
    }

    const std::string sample = wavetile::test::read_text(FORMAT_1_SAMPLE);
    static constexpr ErrorCode malformed = ErrorCode::UNSUPPORTED_GRAPH_FORMAT;
};

TEST_F(Serialisation, VersionOneKeepsItsMeaning) {
    ASSERT_TRUE(is_good(graph.deserialize(sample)));
    EXPECT_EQ(graph.get_name(), "block");
    EXPECT_EQ(graph.get_preferred_engine_id_ext(), engine_id(engines::fused));
    const std::vector<detail::Node>& nodes = graph.description().nodes;
    ASSERT_EQ(nodes.size(), 4);
    EXPECT_EQ(nodes[0].parameters.post_padding, (Sizes{0, 2}));
    EXPECT_EQ(nodes[0].parameters.convolution_mode, ConvolutionMode::CONVOLUTION);
    EXPECT_EQ(nodes[0].tensor("y")->get_dim(), (Sizes{2, 16, 3, 5}));
    EXPECT_EQ(nodes[1].parameters.relu_upper_clip, std::numeric_limits<float>::infinity());
    EXPECT_EQ(nodes[1].parameters.relu_lower_clip_slope, 0.1F);
    EXPECT_EQ(nodes[2].tensor("epsilon")->get_pass_by_value<double>(), 0.001);
    EXPECT_EQ(nodes[3].parameters.window, (Sizes{2, 2}));
    EXPECT_EQ(nodes[3].tensor("y")->get_data_type(), DataType::HALF);
}

TEST_F(Serialisation, VersionOneKeepsEveryKey) {
    std::string stored = wavetile::test::read_text(FORMAT_1_EVERY_NODE);
    ASSERT_TRUE(is_good(graph.deserialize(stored)));
    std::set<detail::NodeKind> kinds;
    for (const detail::Node& node : graph.description().nodes) kinds.insert(node.kind);
    EXPECT_EQ(kinds.size(), 16);

    std::string written;
    need(graph.serialize(written));
    std::erase_if(stored, [](char letter) { return letter == ' ' || letter == '\n'; });
    EXPECT_EQ(written, stored);
}

TEST_F(Serialisation, VersionOneKeepsItsHeaderAndItsPlan) {
    using namespace std::string_view_literals;
    constexpr std::string_view stored =
        "wtgraph\n"
        "\xb3\x02\x00\x00\x00\x00\x00\x00"
        "\x2b\xf3\xfd\xe8\x07\xaf\x3a\xb2"
        R"({"compute_data_type":"NOT_SET","format_version":1,)"
        R"("intermediate_data_type":"NOT_SET","io_data_type":"NOT_SET","name":"",)"
        R"("nodes":[{"compute_data_type":"FLOAT","inputs":{"in_0":0,"in_1":1},"name":"add",)"
        R"("outputs":{"out_0":2},"parameters":{"operation":"ADD"},"type":"Pointwise"}],)"
        R"("plan":{"engine":"WAVETILE_UNFUSED_ENGINE","knobs":{"global.deterministic":1},)"
        R"("solutions":[]},"tensors":[{"alignment":16,"data_type":"FLOAT","dims":[6,50],)"
        R"("name":"a","strides":[50,1],"uid":0,"virtual":false},{"alignment":16,)"
        R"("data_type":"FLOAT","dims":[6,50],"name":"b","strides":[50,1],"uid":1,)"
        R"("virtual":false},{"alignment":16,"data_type":"FLOAT","dims":[6,50],"name":"y",)"
        R"("strides":[50,1],"uid":2,"virtual":false}]})"sv;
    const Graph::Bytes bytes(stored.begin(), stored.end());
    ASSERT_TRUE(is_good(graph.deserialize(&handle, bytes)));
    EXPECT_EQ(plan_of(graph).engine, engines::unfused);
    EXPECT_TRUE(Trial(graph).runs(handle));
    Graph::Bytes written;
    need(graph.serialize_compiled_plan(written));
    EXPECT_EQ(written, bytes);
}

TEST_F(Serialisation, WhatCannotBeReadIsNotWritten) {
    need(graph.deserialize(sample));
    std::string json;
    graph.set_name(std::string(16 << 20, 'a'));
    EXPECT_TRUE(is_error(graph.serialize(json), malformed, {"16 MiB"}));
}

TEST_F(Serialisation, JsonAndBytesGoRound) {
    need(graph.deserialize(sample));
    graph.set_name("quote \" line \n nul " + std::string(1, '\0') + " é");
    std::string json, again;
    Graph::Bytes bytes;
    need(graph.serialize(json));
    need(graph.serialize(bytes));
    Graph from_json, from_bytes;
    need(from_json.deserialize(json));
    need(from_bytes.deserialize(&handle, bytes));
    for (const Graph* read : {&from_json, &from_bytes}) {
        need(read->serialize(again));
        EXPECT_EQ(again, json);
        EXPECT_EQ(read->get_name(), graph.get_name());
        EXPECT_EQ(read->description().nodes[1].parameters.relu_lower_clip_slope, 0.1F);
    }
    EXPECT_TRUE(is_good(from_bytes.create_execution_plans()));
}

TEST_F(Serialisation, AStoredPlanIsReadyToRun) {
    Graph original;
    const ResidualBlock block(original);
    need(original.build(&handle));
    Graph::Bytes bytes;
    need(original.serialize_compiled_plan(bytes));
    ASSERT_TRUE(is_good(graph.deserialize(&handle, bytes)));
    EXPECT_EQ(plan_of(graph).name(), plan_of(original).name());
    EXPECT_TRUE(Trial(graph).runs(handle));
}

TEST_F(Serialisation, AStoredPlanKeepsToItsWorkspaceLimit) {
    Graph original;
    output(original.reduction(input("x", {1, 100001}),
                              ReductionAttributes().set_mode(ReductionMode::ADD)))
        ->set_dim({1, 1});
    ASSERT_GT(first_plan_of(original).workspace_bytes, 0);
    original.deselect_workspace_greater_than(0);
    need(original.build(&handle));
    Graph::Bytes bytes;
    need(original.serialize_compiled_plan(bytes));
    need(graph.deserialize(&handle, bytes));
    EXPECT_EQ(plan_of(graph).workspace_bytes, 0);
}

TEST_F(Serialisation, FaultsAreNamed) {
    EXPECT_TRUE(is_error(read_changed("\"format_version\": 1", "\"format_version\": 2"), malformed,
                         {"version 2"}));
    EXPECT_TRUE(is_error(read_changed("\"dilation\"", "\"dilations\""), malformed,
                         {"nodes[0].parameters", "dilations"}));
    EXPECT_TRUE(is_error(read_changed("RELU_FWD", "RELU"), malformed,
                         {"nodes[1].parameters.operation", "\"RELU\""}));
    EXPECT_TRUE(is_error(read_changed("[2, 8, 6, 5]", "[2, 8.5, 6, 5]"), malformed,
                         {"tensors[0].dims[1]"}));
    EXPECT_TRUE(is_error(read_changed("\"w\": 2", "\"w\": 99"), malformed, {"nodes[0].inputs.w"}));
    EXPECT_TRUE(
        is_error(read_changed("\"w\": 2", "\"w\": 2, \"w\": 1"), malformed, {"\"w\" twice"}));
    EXPECT_TRUE(
        is_error(read_changed("\"uid\": 2", "\"uid\": 1"), malformed, {"\"w\"", "earlier tensor"}));
    EXPECT_TRUE(
        is_error(read_changed("\"x\": 1", "\"x\": 4"), ErrorCode::INVALID_VALUE, {"cycle"}));
    EXPECT_TRUE(is_error(graph.deserialize(std::string(100'000, '[')), malformed, {"nested"}));
    EXPECT_TRUE(
        is_error(graph.deserialize(sample + std::string(16 << 20, ' ')), malformed, {"16 MiB"}));
    EXPECT_TRUE(graph.description().nodes.empty());
}

TEST_F(Serialisation, AnyCutOrChangedByteIsAnError) {
    need(graph.deserialize(sample));
    Graph::Bytes bytes;
    need(graph.serialize(bytes));
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        Graph::Bytes changed = bytes;
        changed[at] ^= 1;
        ASSERT_EQ(graph.deserialize(changed), malformed) << at;
        changed.resize(at);
        ASSERT_EQ(graph.deserialize(changed), malformed) << at;
    }
    for (std::size_t at = 0; at <= sample.rfind('}'); at += 3) {
        ASSERT_EQ(graph.deserialize(sample.substr(0, at)), malformed) << at;
    }
}

/// Changes whole tokens, so that most results get past the JSON parser.
TEST_F(Serialisation, FuzzedGraphsAreReadOrRefused) {
    std::vector<std::string> tokens;
    for (std::size_t start = 0, end = 0; start < sample.size(); start = end) {
        end = std::max(sample.find_first_of(" \n,:[]{}", start), start + 1);
        tokens.push_back(sample.substr(start, end - start));
    }
    const auto kind_of = [](const std::string& token) {
        return std::isdigit(token[0]) != 0 ? '0' : token[0];
    };
    wavetile::test::Random random(8);
    const auto any_place = [&] { return random.between(0, std::ssize(tokens) - 1); };
    const char* rounds_text = std::getenv("WAVETILE_FUZZ_ROUNDS");
    const int rounds = rounds_text != nullptr ? std::stoi(rounds_text) : 3000;
    int read = 0;
    for (int round = 0; round < rounds; ++round) {
        std::vector<std::string> changed = tokens;
        for (auto changes = random.between(1, 3); changes > 0;) {
            const auto place = any_place();
            const std::string& other = tokens[any_place()];
            if (kind_of(other) != kind_of(tokens[place]) ||
                (kind_of(other) != '0' && other[0] != '"')) {
                continue;
            }
            changed[place] =
                !random.one_in(3)
                    ? other
                    : random.among({"0", "-1", "2147483647", "4294967296", "9223372036854775807",
                                    "-9223372036854775808", "1e308", "null", "[]", "{}", "",
                                    "\"ConvolutionWgrad\"", "\"ResampleBwd\"", "\"nan\""});
            --changes;
        }
        std::string text;
        for (const std::string& token : changed) text += token;
        const Error error = graph.deserialize(&handle, text);
        // That code is what an exception of some other library would become.
        ASSERT_NE(error, ErrorCode::HIPDNN_BACKEND_ERROR) << text;
        if (error.is_bad()) continue;
        ++read;
        std::string written;
        ASSERT_TRUE(is_good(graph.serialize(written))) << text;
        ASSERT_TRUE(is_good(Graph().deserialize(written))) << text;
    }
    EXPECT_GT(read, rounds / 50);
    EXPECT_LT(read, rounds / 2);
}

}  // namespace
}  // namespace wavetile::graph::test
