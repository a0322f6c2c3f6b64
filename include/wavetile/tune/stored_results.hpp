// Which file a task's result is in, and under which key.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

#include "wavetile/core/version.hpp"
#include "wavetile/problem/problem_key.hpp"
#include "wavetile/runtime/sorted_map.hpp"
#include "wavetile/tune/results_file.hpp"
#include "wavetile/tune/task.hpp"

namespace wavetile::tune {

/// The process's one object for a file, which keeps what it has read. An empty path means
/// `default_results_path()`.
inline ResultsFile& results_in(std::filesystem::path path = {}) {
    static std::mutex guard;
    // Never destroyed, so that plans may be made while the program ends.
    static auto* const files = new wavetile::detail::SortedMap<std::filesystem::path, ResultsFile>;
    if (path.empty()) path = default_results_path();
    const std::lock_guard lock(guard);
    return files->try_emplace(path, path).first->second;
}

/// The emulator's key is never a GPU's, so its times steer nothing but itself.
inline std::string device_key(const Device& device) {
    if (device.is_emulated) return device.name;
    return facts_of(device.target).name + ('/' + std::to_string(device.compute_units)) + '/' +
           device.name;
}

}  // namespace wavetile::tune

namespace wavetile::detail {

/// Of the epilogue it has only the count of inputs that the search read.
inline std::string problem_key(const Task& task, const PlanOptions& options, int inputs) {
    const OperationRecord& operation = task.state.operation;
    std::string key =
        operation.problem + " types=" + operation.input.name + '>' + operation.output.name;
    if (task.multiply == Multiply::fma) key += " fma";
    if (options.alignment < widest_access_bytes) append_field(key, "alignment", options.alignment);
    if (inputs > 0) append_field(key, "inputs", inputs);
    return key;
}

/// A search that could not try every solution must not stand in for one that could.
inline std::string restricted_key(const Task& task, const PlanOptions& options, int inputs) {
    std::string key = problem_key(task, options, inputs);
    if (options.workspace_limit != PlanOptions{}.workspace_limit) {
        key += " workspace_limit=" + std::to_string(options.workspace_limit);
    }
    if (!task.can_compile()) key += " built_in";
    return key;
}

struct StoredResult {
    tune::Entry entry;
    /// Whether its search had this task's restrictions, so that its solution should meet them.
    bool has_same_restrictions;
};

/// The results that may serve a task, the most apt first.
inline std::vector<StoredResult> stored_results_for(const Task& task, const PlanOptions& options) {
    std::vector<StoredResult> found;
    const auto look_up = [&](const std::string& key, bool has_same_restrictions) {
        const auto entry = tune::results_in().find(tune::device_key(task.state.device), key);
        if (entry) found.push_back({*entry, has_same_restrictions});
    };
    const auto look_up_with = [&](int inputs) {
        const std::string restricted = restricted_key(task, options, inputs);
        const std::string whole = problem_key(task, options, inputs);
        look_up(restricted, /*has_same_restrictions=*/true);
        if (whole != restricted) look_up(whole, /*has_same_restrictions=*/false);
    };
    if (task.call.input_count > 0) look_up_with(task.call.input_count);
    look_up_with(0);
    return found;
}

}  // namespace wavetile::detail
