// Any operation's plan behind one type, so that code which runs it needs no GPU compiler.
#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "wavetile/op/plan_types.hpp"
#include "wavetile/tune/compilation.hpp"

namespace wavetile::profiler {

/// In device memory, in the order in which the operation takes them.
struct Pointers {
    const void* first;
    const void* second;
    void* output;
};

struct AnyPlan {
    std::size_t workspace_bytes;
    std::vector<LaunchSummary> launches;
    /// The instances that it was picked from.
    std::vector<std::string> candidates;
    std::function<Status(const Pointers&, Workspace, Stream)> run;
    /// Of its kernels that were not in the program.
    std::vector<Compilation> compilations{};
};

template <Number Input, Number Output, class TypedPlan>
Result<AnyPlan> erased(const Result<TypedPlan>& typed) {
    if (!typed) return typed.status();
    return AnyPlan{
        .workspace_bytes = typed->workspace_bytes(),
        .launches = typed->launches(),
        .candidates = typed->candidates(),
        .run = [plan = *typed](const Pointers& pointers, Workspace workspace, Stream stream) {
            return plan.run({static_cast<const StorageOf<Input>*>(pointers.first),
                             static_cast<const StorageOf<Input>*>(pointers.second),
                             static_cast<Output*>(pointers.output)},
                            workspace, stream);
        }};
}

}  // namespace wavetile::profiler
