// Each launch costs the host some microseconds, and a graph of several no more than one. So a plan
// records the runs that it sees again and again. CUDA only.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "wavetile/op/contraction.hpp"
#include "wavetile/op/lower/launch_arguments.hpp"
#include "wavetile/runtime/launch_graph.hpp"

namespace wavetile::detail {

class RepeatedRuns {
public:
    /// Gives the call's launches to a sink.
    using Launches = FunctionRef<Status(LaunchSink)>;

    WAVETILE_NOINLINE Status run(const Call& call, const void* workspace, Stream stream,
                                 Launches launches) {
        if (!backend::is_capturing(stream)) {
            const std::lock_guard lock(guard_);
            if (const LaunchGraph* graph = graph_of(key_of(call, workspace), launches)) {
                return graph->launch(stream);
            }
        }
        return launches(launching_on(stream));
    }

private:
    struct Seen {
        std::string key;
        int count = 0;
        std::unique_ptr<LaunchGraph> graph{};
    };

    /// A network may run one plan for each of a few dozen layers.
    static constexpr std::size_t most_kept = 48;
    static constexpr int runs_before_recording = 3;

    /// All that a run's arguments can differ in.
    static std::string key_of(const Call& call, const void* workspace) {
        std::string key;
        const auto append = [&](const auto&... values) {
            (key.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
        };
        append(call.tensors[first_operand].data, call.tensors[second_operand].data,
               call.tensors[result].data, workspace);
        for (int i = 0; i < call.input_count; ++i) {
            const InputSource& input = call.inputs[i];
            append(input.data, input.strides, input.is_like_output);
        }
        if (call.state_bytes > 0) {
            key.append(static_cast<const char*>(call.state), call.state_bytes);
        }
        return key;
    }

    const LaunchGraph* graph_of(std::string key, Launches launches) {
        auto found = std::ranges::find(seen_, key, &Seen::key);
        if (found == seen_.end()) {
            if (seen_.size() == most_kept) seen_.pop_back();
            found = seen_.insert(seen_.end(), Seen{.key = std::move(key)});
        }
        std::rotate(seen_.begin(), found, found + 1);
        Seen& seen = seen_.front();
        // If recording fails, it is not tried again, and plain launches report what is wrong.
        const int earlier_runs =
            std::exchange(seen.count, min(seen.count, runs_before_recording) + 1);
        if (earlier_runs == runs_before_recording) {
            auto graph = std::make_unique<LaunchGraph>();
            if (launches(std::bind_front(&LaunchGraph::append, graph.get())) && graph->finish()) {
                seen.graph = std::move(graph);
            }
        }
        return seen.graph.get();
    }

    std::mutex guard_;
    /// The latest first.
    std::vector<Seen> seen_;
};

}  // namespace wavetile::detail
