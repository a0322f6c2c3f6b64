// Each launch costs the host some microseconds, and a graph of several no more than one. So a plan
// records the runs that it sees again and again. CUDA only.
#pragma once

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "wavetile/op/contraction.hpp"
#include "wavetile/runtime/replay.hpp"

namespace wavetile::detail {

class RepeatedRuns {
public:
    /// `queue` makes the call's launches one by one.
    WAVETILE_NOINLINE Status run(const Call& call, const void* workspace, Stream stream,
                                 FunctionRef<Status(Stream)> queue) {
        const std::optional<Replay> replay = backend::is_capturing(stream)
                                                 ? std::nullopt
                                                 : replay_of(key_of(call, workspace), queue);
        if (!replay) return queue(stream);
        // CUDA's graphs are not for two threads at once.
        const std::lock_guard lock(guard_);
        return replay->launch(stream);
    }

private:
    struct Seen {
        std::string key;
        int count = 0;
        std::optional<Replay> replay{};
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
        return key.append(static_cast<const char*>(call.extras), call.extras_bytes);
    }

    std::optional<Replay> replay_of(std::string key, FunctionRef<Status(Stream)> queue) {
        const std::lock_guard lock(guard_);
        auto found = std::ranges::find(seen_, key, &Seen::key);
        if (found == seen_.end()) {
            if (seen_.size() == most_kept) seen_.pop_back();
            found = seen_.insert(seen_.end(), Seen{.key = std::move(key)});
        }
        std::rotate(seen_.begin(), found, found + 1);
        Seen& seen = seen_.front();
        // If recording fails, it is not tried again, and plain launches report what is wrong.
        if (seen.count <= runs_before_recording && seen.count++ == runs_before_recording) {
            if (const auto stream = OwnedStream::create()) {
                if (const auto replay = Replay::record(queue, stream->get())) seen.replay = *replay;
            }
        }
        return seen.replay;
    }

    std::mutex guard_;
    /// The latest first.
    std::vector<Seen> seen_;
};

}  // namespace wavetile::detail
