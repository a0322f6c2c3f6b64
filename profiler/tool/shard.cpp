#include "tool/shard.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "host/command_line.hpp"
#include "host/parsed_number.hpp"
#include "report/output_file.hpp"
#include "wavetile/runtime/device.hpp"
#include "workload/text.hpp"

namespace wavetile::profiler {

namespace {

constexpr std::string_view shard_mark = ".shard-";

std::optional<int> count_in_variable(const char* name) {
    const char* text = std::getenv(name);
    if (text == nullptr) return std::nullopt;
    return static_cast<int>(count_in(name, text, 0));
}

}  // namespace

Shard Shard::of_launcher() {
    struct Variables {
        const char* rank;
        const char* size;
        const char* local_rank;
    };
    // Slurm comes last, since mpirun may itself run under it. Its count is the step's: a batch
    // script that calls no srun has SLURM_NTASKS too, but is only one process.
    for (const Variables& names :
         {Variables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
          Variables{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
          Variables{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"}}) {
        const auto rank = count_in_variable(names.rank);
        const auto size = count_in_variable(names.size);
        if (!rank || !size) continue;
        if (*rank >= *size) throw Failure(std::string(names.rank) + " is not below " + names.size);
        auto local_rank = count_in_variable(names.local_rank);
        // srun sets PMI's variables for MPI programs, but has a local rank of its own.
        if (!local_rank) local_rank = count_in_variable("SLURM_LOCALID");
        return {.index = *rank, .count = *size, .local_rank = local_rank};
    }
    return {};
}

void Shard::read(const std::string& text) {
    const std::vector<std::string> parts = split(text, '/');
    const auto first = parsed_number<int>(parts.front());
    const auto second = parsed_number<int>(parts.back());
    if (parts.size() != 2 || !first || !second || *first < 0 || *first >= *second) {
        throw Failure("--shard is \"" + text + "\", but must be I/N with I from 0 to N - 1");
    }
    index = *first;
    count = *second;
}

std::filesystem::path Shard::own_file(const std::filesystem::path& path) const {
    if (count == 1 || path.empty() || is_stream(path)) return path;
    return path.parent_path() /
           (path.stem().string() + std::string(shard_mark) + std::to_string(index) + "-of-" +
            std::to_string(count) + path.extension().string());
}

void Shard::select_gpu() const {
#if !defined(WAVETILE_BACKEND_EMULATOR)
    int gpus = 0;
    if (!local_rank || WAVETILE_GPU(GetDeviceCount)(&gpus) != WAVETILE_GPU(Success) || gpus == 0) {
        return;
    }
    check(detail::backend::checked(WAVETILE_GPU(SetDevice)(*local_rank % gpus),
                                   "selecting the rank's GPU"));
#endif
}

std::vector<std::filesystem::path> shard_files_of(const std::filesystem::path& path) {
    std::vector<std::filesystem::path> files;
    std::error_code ignored;
    const std::string start = path.stem().string() + std::string(shard_mark);
    for (const auto& entry : std::filesystem::directory_iterator(
             path.has_parent_path() ? path.parent_path() : ".", ignored)) {
        const std::string name = entry.path().filename().string();
        if (name.starts_with(start) && name.ends_with(path.extension().string())) {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

}  // namespace wavetile::profiler
