// A workload's tensors on the device, and the check of what a solution made of them.
#pragma once

#include <optional>
#include <vector>

#include "host/tensors.hpp"
#include "wavetile/reference/verify.hpp"
#include "workload/request.hpp"

namespace wavetile::profiler {

/// A part is one problem for the library. A workload has several if it is grouped or repeated.
struct PartPointers {
    Pointers main;
    /// Null unless the GEMM has them.
    const void* c;
    const void* bias;
};

/// One for each part.
std::vector<reference::Operation> definitions_of(const Workload& workload);

/// Its members throw `Failure`.
class Operands {
public:
    Operands(const Request& request, const Device& device);

    /// What a workspace may take of the device's memory.
    std::size_t spare_bytes() const { return spare_bytes_; }
    /// For each part. Successive turns go round any copies of the tensors, which keeps them out of
    /// the caches. Only the tensors of turn 0 are verified.
    const std::vector<PartPointers>& pointers(Long turn) const;

    void poison_outputs();
    /// The verdict on the first part that fails, or else on the last.
    reference::Verdict verify() const;
    void print() const;

private:
    /// C or the bias.
    struct Addend {
        HostTensor host;
        DeviceBuffer device;
    };
    struct Part {
        Tensors tensors;
        reference::Shape output_shape;
        std::optional<Addend> c{};
        std::optional<Addend> bias{};
    };

    reference::HostEpilogue epilogue_of(const Part& part) const;
    void add_copy();

    Target target_;
    std::optional<GemmWorkload> fused_;
    std::size_t spare_bytes_ = 0;
    std::vector<Part> parts_;
    std::vector<DeviceBuffer> copies_;
    std::vector<std::vector<PartPointers>> pointers_;
};

}  // namespace wavetile::profiler
