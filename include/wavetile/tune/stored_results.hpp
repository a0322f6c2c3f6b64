// Which file a task's result is in, and under which key.
#pragma once

#include <filesystem>
#include <mutex>
#include <string>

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

/// It leaves the epilogue out: a problem's result serves it with any.
inline std::string problem_key(const Task& task, const PlanOptions& options) {
    const OperationRecord& operation = task.state.operation;
    std::string key =
        operation.problem + " types=" + operation.input.name + '>' + operation.output.name;
    if (task.multiply == Multiply::fma) key += " fma";
    if (options.alignment < widest_access_bytes) append_field(key, "alignment", options.alignment);
    return key;
}

/// A search that could not try every solution must not stand in for one that could.
inline std::string restricted_key(const Task& task, const PlanOptions& options) {
    std::string key = problem_key(task, options);
    if (options.workspace_limit != PlanOptions{}.workspace_limit) {
        key += " workspace_limit=" + std::to_string(options.workspace_limit);
    }
    if (!task.can_compile()) key += " built_in";
    return key;
}

}  // namespace wavetile::detail
