// A strategy's launches, worked out once for stand-ins of the tensors, and moved to each run's own.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "wavetile/op/plan/execute.hpp"

namespace wavetile::detail {

class PreparedLaunches {
public:
    WAVETILE_NOINLINE PreparedLaunches(const Strategy& strategy, const HelperKernels& helpers,
                                       Call call, const Device& device)
        : inputs_(call.inputs) {
        for (const Role role : {first_operand, second_operand, result}) {
            call.tensors[role].data = stand_in(role);
        }
        for (int i = 0; i < call.input_count; ++i) {
            if (!call.inputs[i].is_absent) call.inputs[i].data = stand_in(first_input_index + i);
        }
        const Status status = for_each_launch(
            strategy, helpers, call, device, stand_in(workspace_index),
            [&](const Launch& launch, LaunchArguments& arguments, const Companions& companions) {
                launches_.push_back({launch, arguments, companions});
                return launches_.size() <= most_launches ? Status{}
                                                         : Status::unsupported("too many to keep");
            });
        if (!status) launches_ = {};
    }

    /// The stand-ins are aligned, and the launches may rely on that.
    static bool could_serve(const Call& call) {
        Long addresses = 0;
        for (const void* base : bases_of(call, nullptr)) addresses |= address_of(base);
        return addresses % widest_access_bytes == 0;
    }

    bool has_same_inputs(const Call& call) const {
        for (int i = 0; i < call.input_count; ++i) {
            const InputSource &own = inputs_[i], &given = call.inputs[i];
            if (own.is_absent != given.is_absent || own.is_like_output != given.is_like_output ||
                own.strides != given.strides) {
                return false;
            }
        }
        return true;
    }

    bool is_empty() const { return launches_.empty(); }

    WAVETILE_NOINLINE Status run(const Call& call, const void* workspace, LaunchSink sink) const {
        const Bases bases = bases_of(call, workspace);
        const auto moved = [&](const void* pointer) {
            const auto index = static_cast<int>(address_of(pointer) / spacing);
            return moved_by(bases[index], address_of(pointer) - address_of(stand_in(index)));
        };
        for (Prepared prepared : launches_) {
            prepared.arguments.move_addresses(moved);
            for (int i = 0; i < call.input_count; ++i) {
                prepared.companions[i].data = call.inputs[i].data;
            }
            WAVETILE_TRY(
                send(prepared.launch, call, prepared.arguments, prepared.companions, sink));
        }
        return {};
    }

private:
    struct Prepared {
        Launch launch;
        LaunchArguments arguments;
        Companions companions;
    };

    static constexpr std::size_t most_launches = 32;
    /// After the three tensors.
    static constexpr int workspace_index = 3;
    static constexpr int first_input_index = 4;
    using Bases = Array<const void*, first_input_index + max_epilogue_inputs>;
    /// Each stand-in lies in the middle of a range this long, which no tensor could fill.
    static constexpr Long spacing = Long{1} << 59;

    static void* stand_in(Long index) { return pointer_at(index * spacing + spacing / 2); }

    static Bases bases_of(const Call& call, const void* workspace) {
        Bases bases{call.tensors[first_operand].data, call.tensors[second_operand].data,
                    call.tensors[result].data, workspace};
        for (int i = 0; i < call.input_count; ++i) {
            bases[first_input_index + i] = call.inputs[i].data;
        }
        return bases;
    }

    Array<InputSource, max_epilogue_inputs> inputs_;
    std::vector<Prepared> launches_;
};

/// The strides of an epilogue's inputs come with each run, so launches are prepared at the first
/// one, and again whenever those change.
class LatestLaunches {
public:
    WAVETILE_NOINLINE std::shared_ptr<const PreparedLaunches> for_call(const Strategy& strategy,
                                                                       const HelperKernels& helpers,
                                                                       const Call& call,
                                                                       const Device& device) {
        const std::lock_guard lock(guard_);
        if (!latest_ || !latest_->has_same_inputs(call)) {
            latest_ = std::make_shared<const PreparedLaunches>(strategy, helpers, call, device);
        }
        return latest_;
    }

private:
    std::mutex guard_;
    std::shared_ptr<const PreparedLaunches> latest_;
};

}  // namespace wavetile::detail
