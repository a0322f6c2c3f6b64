// Runs a case with the habits that catch kernels' faults: outputs, gaps and workspaces start as
// NaN, guards surround every tensor, and each run is made twice and must give the same bits.
#pragma once

#include "op/case.hpp"
#include "support/device.hpp"

namespace wavetile::test {

/// One tensor on the host and the device. Everything but its elements has all bits set.
class GuardedTensor {
public:
    /// It starts `shift` elements past an aligned address. With no `guard_bytes` the allocation
    /// ends where the tensor does, which lets a sanitizer see the smallest overrun.
    GuardedTensor(const reference::Shape& shape, const reference::ElementType& type, Long shift,
                  Long guard_bytes);

    /// Sets the elements, by their offsets, on the host and the device.
    void fill(const std::function<double(Long)>& value_at);
    void poison();
    void download();

    void* on_device() const { return device_.data<Byte>() + start_; }
    const void* on_host() const { return host_.data() + start_; }
    const std::vector<Byte>& bytes() const { return host_; }
    /// Whether the guards and the gaps were as they started, at the last download.
    bool has_only_its_elements_changed() const;

private:
    reference::Shape shape_;
    const reference::ElementType* type_;
    Long start_;
    std::vector<Byte> host_;
    DeviceBuffer device_;
};

/// How a trial's tensors lie in memory, and the seed of their values.
struct Placement {
    /// In elements, for the first operand, the second and the output.
    Array<Long, 3> shifts{};
    bool has_guards = true;
    UnsignedLong seed = 1;

    Long guard_bytes() const { return has_guards ? 256 : 0; }
};

/// A case's tensors, filled with random data, and the ways of running and checking it.
class Trial {
public:
    explicit Trial(Case tested, const Placement& placement = {});

    testing::AssertionResult passes_directly();
    testing::AssertionResult passes_with(const CasePlan& plan);
    testing::AssertionResult passes_planned(const PlanOptions& options = {});

    Pointers pointers() const {
        return {first.on_device(), second.on_device(), output.on_device()};
    }
    /// Downloads the output and compares it with the reference.
    testing::AssertionResult has_right_output();

    Case tested;
    reference::Operation definition;
    GuardedTensor first;
    GuardedTensor second;
    GuardedTensor output;

private:
    testing::AssertionResult passes(const Runner& run, std::size_t workspace_bytes,
                                    const std::string& how);

    Long guard_bytes_;
};

/// Directly, and with a default plan.
testing::AssertionResult passes(const Case& tested, const Placement& placement = {});

/// Directly, and on each of `instances` that takes the problem, whole and split both ways.
testing::AssertionResult passes_on_every_instance(const Case& tested,
                                                  const std::vector<std::string>& instances);

/// Integers from -128 to 127 for integer types, and reals in [-1, 1] otherwise.
std::function<double(Long)> random_values(const reference::ElementType& type, UnsignedLong seed);

}  // namespace wavetile::test
