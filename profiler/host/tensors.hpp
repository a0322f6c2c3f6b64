// One problem's tensors on the host and on the device, and the check of its result.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "host/any_plan.hpp"
#include "host/memory.hpp"
#include "wavetile/reference/verify.hpp"

namespace wavetile::profiler {

struct TensorTypes {
    const reference::ElementType* input;
    const reference::ElementType* output;
};

/// By its name in `number_facts`. Throws a `Failure` if there is none.
const reference::ElementType& element_type_named(std::string_view name);

/// The value at each offset of a tensor. An empty function leaves zeros.
using Values = std::function<double(Long offset)>;

struct InputValues {
    Values first;
    Values second;
};

class HostTensor {
public:
    HostTensor(const reference::ElementType& type, Long size, const Values& values = {});

    Long size() const { return static_cast<Long>(bytes_.size()) / type_->facts.bytes; }
    double operator[](Long offset) const { return type_->load(data(), offset); }

    std::size_t bytes() const { return bytes_.size(); }
    void* data() { return bytes_.data(); }
    const void* data() const { return bytes_.data(); }

private:
    const reference::ElementType* type_;
    std::vector<Byte> bytes_;
};

/// The two inputs and the output of one operation. Its members throw `Failure`.
class Tensors {
public:
    Tensors(reference::Operation operation, const TensorTypes& types, const InputValues& values);

    /// `host_outputs` counts the results of `download_output` and `reference_output` held at once.
    static MemoryNeed memory_need(const reference::Operation& operation, const TensorTypes& types,
                                  int host_outputs);

    const HostTensor& first() const { return first_; }
    const HostTensor& second() const { return second_; }
    Pointers pointers() const;
    std::size_t output_bytes() const { return device_output_.bytes(); }

    /// Fills the output with NaN (-1 for integers), so that an element which no kernel writes is
    /// caught. It starts like that too.
    void poison_output();
    HostTensor download_output() const;
    HostTensor reference_output() const;
    /// The last two are as in `reference::VerifyOptions`.
    reference::Verdict verify(const HostTensor& output, Target target, Long work_limit = 0,
                              const reference::HostEpilogue& epilogue = {}) const;

private:
    reference::Inputs inputs() const;

    reference::Operation operation_;
    TensorTypes types_;
    HostTensor first_;
    HostTensor second_;
    DeviceBuffer device_first_;
    DeviceBuffer device_second_;
    DeviceBuffer device_output_;
};

DeviceBuffer uploaded(const HostTensor& tensor);

/// Device memory in which every float is NaN.
DeviceBuffer poisoned_buffer(std::size_t bytes);

}  // namespace wavetile::profiler
