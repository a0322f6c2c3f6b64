// A network's tensors. All are listed before any is allocated, so that their total can be checked.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "host/tensors.hpp"
#include "wavetile/reference/definition.hpp"

namespace wavetile::profiler::net {

/// A tensor as it was on the device at one moment.
struct HostCopy {
    const reference::ElementType* type;
    HostTensor tensor;

    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the elements.
    operator reference::Elements() const { return {type, tensor.data()}; }
};

struct Tensor {
    const reference::ElementType* type;
    /// It has no gaps.
    TensorShape shape;
    /// Empty for one that a step writes. That starts as NaN, so that an element left out is caught.
    Values values;
    /// A check compares one element in this many.
    Long checked_spacing;
    DeviceBuffer buffer{};

    double bytes() const { return static_cast<double>(shape.size()) * type->facts.bytes; }
    HostCopy fetch() const;

    template <class T>
    operator T*() const {  // NOLINT(google-explicit-constructor): it stands in for the pointer.
        return buffer.data<T>();
    }
};

struct Interval {
    double low;
    double high;
};

/// Its members throw `Failure`. Its tensors stay where they are for as long as it lasts.
class TensorStore {
public:
    enum class Checks { every_element, samples_of_large_tensors };

    explicit TensorStore(Checks checks = Checks::every_element) : checks_(checks) {}

    /// `owner` is the file and line of the layer that needs it.
    const Tensor& add(const std::string& owner, const reference::ElementType& type,
                      const TensorShape& shape, std::optional<Interval> random_values);

    /// Gives the bytes of the device's memory that are left.
    std::size_t allocate(const Device& device, bool leaves_room_to_verify);

private:
    Checks checks_;
    std::deque<Tensor> tensors_;
    std::map<std::string, double> bytes_by_owner_;
};

}  // namespace wavetile::profiler::net
