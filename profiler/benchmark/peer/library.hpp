// A vendor's library, as a source of ways to run a problem.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "benchmark/arena.hpp"
#include "benchmark/replay.hpp"
#include "host/failure.hpp"

namespace wavetile::profiler {

/// Listing candidates is quick, and preparing them is not.
struct Candidate {
    /// The same in every run with this version of the library.
    std::string name;
    /// It may take seconds, to compile a kernel, and throws a `Failure` if the library declines.
    /// Candidates are prepared side by side, each given the number of its thread.
    std::function<Call(int thread)> prepare;
};

class VendorLibrary {
public:
    virtual ~VendorLibrary() = default;

    /// The likeliest come first. They may refer to this object, and overwrite the output.
    virtual std::vector<Candidate> candidates(const Problem& problem, const ProblemTensors& tensors,
                                              Workspace workspace) const = 0;
};

/// These two give the library's name and version.
std::string cudnn_version();
std::string cublaslt_version();

std::unique_ptr<VendorLibrary> open_cudnn(Stream stream, int threads);
std::unique_ptr<VendorLibrary> open_cublaslt(Stream stream);

/// Shared ownership of one of a library's objects.
template <class Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

}  // namespace wavetile::profiler
