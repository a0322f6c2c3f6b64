// One process's share of the problems, when several work on the same files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace wavetile::profiler {

struct Shard {
    int index = 0;
    int count = 1;
    /// Among the processes on this node. It picks the GPU.
    std::optional<int> local_rank;

    /// From the variables that Open MPI, MPICH and Slurm's `srun` set. No MPI library is needed.
    static Shard of_launcher();
    /// Sets `index` and `count` from "I/N".
    void read(const std::string& text);

    bool takes(std::size_t problem) const { return static_cast<int>(problem % count) == index; }

    /// Such as "report.shard-1-of-4.csv". A lock may not reach other nodes, so shards share no
    /// file.
    std::filesystem::path own_file(const std::filesystem::path& path) const;

    /// For the calling thread.
    void select_gpu() const;
};

/// The files that `Shard::own_file` has made of this one, in order.
std::vector<std::filesystem::path> shard_files_of(const std::filesystem::path& path);

}  // namespace wavetile::profiler
