// The peer on NVIDIA's GPUs: cuDNN for convolutions and cuBLASLt for GEMMs.
#include "benchmark/peer.hpp"

#include "benchmark/peer/choices.hpp"
#include "benchmark/peer/search.hpp"

namespace wavetile::profiler {

namespace {

class NvidiaPeer final : public Peer {
public:
    NvidiaPeer(const Device& device, Stream stream, const BenchmarkOptions& options)
        : device_(device),
          stream_(stream),
          threads_(options.peer_threads),
          choices_(options.peer_choices_path) {}

    std::string name() const override { return cudnn_version() + ", " + cublaslt_version(); }

    std::size_t workspace_bytes() const override {
        return min(std::size_t{8} << 30, device_.memory_bytes / 4);
    }

    PeerChoice fastest(const Problem& problem, const ProblemTensors& tensors,
                       Workspace workspace) override {
        const bool is_conv = problem.conv() != nullptr;
        const std::vector<Candidate> candidates =
            (is_conv ? cudnn() : cublaslt()).candidates(problem, tensors, workspace);
        const std::string key = std::string(device_.name) + '\t' +
                                (is_conv ? cudnn_version() : cublaslt_version()) + '\t' +
                                problem.key();
        if (const auto stored = stored_choice(key, candidates)) return *stored;

        // Only cuDNN's candidates take time to prepare.
        const SearchResult winner = fastest_candidate(candidates, is_conv ? threads_ : 1, stream_);
        choices_.store(key, winner.name);
        return {
            .description = winner.name + " (best of " + std::to_string(winner.candidates_run) + ')',
            .call = winner.call};
    }

private:
    // Each is opened when first needed, since that takes a second or so.
    const VendorLibrary& cudnn() {
        if (!cudnn_) cudnn_ = open_cudnn(stream_, threads_);
        return *cudnn_;
    }
    const VendorLibrary& cublaslt() {
        if (!cublaslt_) cublaslt_ = open_cublaslt(stream_);
        return *cublaslt_;
    }

    std::optional<PeerChoice> stored_choice(const std::string& key,
                                            std::vector<Candidate> candidates) const {
        const auto stored = choices_.find(key);
        if (!stored) return std::nullopt;
        std::erase_if(candidates, [&](const Candidate& one) { return one.name != *stored; });
        try {
            return PeerChoice{.description = *stored + " (stored)",
                              .call = fastest_candidate(candidates, /*threads=*/1, stream_).call};
        } catch (const Failure& failure) {
            warn("the peer's stored choice, " + *stored + ", is skipped: " + failure.what());
            return std::nullopt;
        }
    }

    Device device_;
    Stream stream_;
    int threads_;
    PeerChoices choices_;
    std::unique_ptr<VendorLibrary> cudnn_;
    std::unique_ptr<VendorLibrary> cublaslt_;
};

}  // namespace

std::unique_ptr<Peer> make_peer(const Device& device, Stream stream,
                                const BenchmarkOptions& options) {
    return std::make_unique<NvidiaPeer>(device, stream, options);
}

}  // namespace wavetile::profiler
