// Compiles and loads the kernels that a strategy needs and the program lacks.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "wavetile/runtime/sorted_map.hpp"
#include "wavetile/tune/compilation.hpp"
#include "wavetile/tune/kernel_source.hpp"

namespace wavetile::detail {

using Deadline = std::chrono::steady_clock::time_point;

/// The kernels that the process has compiled, each once. Plans point into it, so nothing in it is
/// ever freed.
class OnlineKernels {
public:
    static OnlineKernels& shared() {
        static auto* const kernels = new OnlineKernels;
        return *kernels;
    }

    /// Compiles on all cores, in order, and starts nothing after the deadline.
    void compile_ahead(const std::vector<KernelRequest>& requests, Target target,
                       Deadline deadline = Deadline::max()) {
        std::vector<std::pair<const KernelRequest*, Slot*>> distinct;
        for (const KernelRequest& request : requests) {
            Slot* slot = &slot_of(request, target);
            if (std::ranges::count(distinct, slot, &decltype(distinct)::value_type::second) == 0) {
                distinct.emplace_back(&request, slot);
            }
        }
        std::atomic<std::size_t> next = 0;
        const auto work = [&] {
            for (auto i = next++; i < distinct.size() && Deadline::clock::now() < deadline;
                 i = next++) {
                distinct[i].second->compile(*distinct[i].first);
            }
        };
        const std::size_t cores = max(std::thread::hardware_concurrency(), 1U);
        std::vector<std::jthread> workers(min(cores, distinct.size()));
        for (std::jthread& worker : workers) worker = std::jthread(work);
    }

    bool has_tried(const KernelRequest& request, Target target) {
        return slot_of(request, target).is_done;
    }

    /// On the current device. It compiles the kernel if need be, and adds a line to `log`.
    Result<KernelEntry> load(const KernelRequest& request, Target target,
                             std::vector<Compilation>& log) {
        Slot& slot = slot_of(request, target);
        slot.compile(request);
        if (!slot.status) return slot.status;
        const auto handle = online::load(slot.compiled);
        if (!handle) return handle.status();
        const bool is_first = !slot.was_reported.exchange(true);
        log.push_back({.compiler = slot.compiled.compiler,
                       .was_cached = slot.compiled.was_cached || !is_first,
                       .milliseconds = is_first ? slot.compiled.milliseconds : 0});
        KernelEntry entry = request.entry;
        entry.loaded = *handle;
        entry.prepared_devices = &slot.prepared_devices;
        return entry;
    }

    /// A copy that a plan may point to.
    const KernelRecord* keep(const KernelRecord& record) {
        const std::lock_guard lock(guard_);
        const RecordKey key(record.entry.function(), record.is_swapped, name_of(record));
        return &records_.try_emplace(key, record).first->second;
    }

private:
    struct Slot {
        std::once_flag once;
        std::atomic<bool> is_done = false;
        std::atomic<bool> was_reported = false;
        compilation::Destination destination{};
        Status status;
        online::CompiledKernel compiled;
        PreparedDevices prepared_devices;

        void compile(const KernelRequest& request) {
            std::call_once(once, [&] {
                auto result = compilation::compile_for(destination, request.source);
                status = result.status();
                if (result) compiled = *std::move(result);
                is_done = true;
            });
        }
    };
    using RecordKey = std::tuple<const void*, bool, std::string>;

    /// For the current device: GPUs that count as one target may each need their own code.
    Slot& slot_of(const KernelRequest& request, Target target) {
        const auto destination = compilation::destination_of(target, online::Runner::this_program);
        const std::lock_guard lock(guard_);
        const auto [found, is_new] =
            slots_.try_emplace({destination.architecture, request.source.text});
        if (is_new) found->second.destination = destination;
        return found->second;
    }

    std::mutex guard_;
    /// By architecture and text, which names the kernel too.
    SortedMap<std::pair<std::string, std::string>, Slot> slots_;
    SortedMap<RecordKey, KernelRecord> records_;
};

/// Calls `visit(request, entry)` on each kernel of a strategy that is not in the program.
inline Status for_each_missing(const Task& task, const OfferedKernel& kernel,
                               const Strategy& strategy, KernelEntry& gemm, HelperKernels& helpers,
                               FunctionRef<Status(const KernelRequest&, KernelEntry&)> visit) {
    if (!kernel.is_built_in()) WAVETILE_TRY(visit(gemm_request(task, kernel), gemm));
    if (strategy.split != Split::none && helpers.add_parts.address == nullptr) {
        WAVETILE_TRY(visit(add_parts_request(task.state.operation), helpers.add_parts));
    }
    if (kernel.record.repacks_output) {
        WAVETILE_TRY(visit(unpack_request(kernel.record.output.bytes), helpers.unpack));
    }
    if (strategy.repacks_any()) {
        for (const MatrixOrder order : {MatrixOrder::row_major, MatrixOrder::column_major}) {
            KernelEntry& repack = helpers.repack[static_cast<int>(order)];
            if (repack.address != nullptr) continue;
            WAVETILE_TRY(visit(repack_request(kernel.record.input.bytes, order), repack));
        }
    }
    return {};
}

inline void append_requests(const Task& task, const OfferedKernel& kernel, const Strategy& strategy,
                            std::vector<KernelRequest>& requests) {
    KernelEntry gemm{};
    HelperKernels helpers = task.state.helpers;
    static_cast<void>(for_each_missing(task, kernel, strategy, gemm, helpers,
                                       [&](const KernelRequest& request, KernelEntry&) {
                                           requests.push_back(request);
                                           return Status{};
                                       }));
}

/// The task's state, ready to run with this strategy.
inline Result<PlanState> state_with(const Task& task, const OfferedKernel& kernel,
                                    const Strategy& strategy, std::vector<Compilation>& log) {
    OnlineKernels& online = OnlineKernels::shared();
    const Target target = task.state.device.target;
    std::vector<KernelRequest> requests;
    append_requests(task, kernel, strategy, requests);
    if (requests.size() > 1) online.compile_ahead(requests, target);

    PlanState state = task.state;
    KernelRecord record = kernel.record;
    WAVETILE_TRY(for_each_missing(task, kernel, strategy, record.entry, state.helpers,
                                  [&](const KernelRequest& request, KernelEntry& entry) {
                                      const auto loaded = online.load(request, target, log);
                                      if (loaded) entry = *loaded;
                                      return loaded.status();
                                  }));
    Strategy loaded = strategy;
    loaded.kernel = online.keep(record);
    state.adopt(loaded);
    state.kernels = {state.strategy.kernel, 1};
    return state;
}

}  // namespace wavetile::detail
