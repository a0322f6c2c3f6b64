// A workload's tensors on the device, and the check of what a solution made of them.
#pragma once

#include <optional>
#include <vector>

#include "host/tensors.hpp"
#include "wavetile/reference/verify.hpp"
#include "workload/request.hpp"

namespace wavetile::profiler {

/// One problem's tensors. A workload has several if it is grouped or repeated.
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
    /// The turns go round any copies. Only turn 0 is verified.
    const std::vector<PartPointers>& pointers(Long turn) const;

    void poison_outputs();
    /// The first that fails, or else the last part's.
    reference::Verdict verify() const;
    void print() const;

private:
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
