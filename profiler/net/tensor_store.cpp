#include "net/tensor_store.hpp"

#include <algorithm>

#include "host/failure.hpp"
#include "wavetile/reference/fill.hpp"

namespace wavetile::profiler::net {

namespace {

/// Large tensors repeat their values, which take far longer to make than to upload. The period is a
/// prime, so that no wrong stride meets the right values.
DeviceBuffer filled(const Tensor& tensor) {
    constexpr Long period = 1'000'003;
    const HostTensor part(*tensor.type, min(tensor.shape.size(), period), tensor.values);
    DeviceBuffer buffer = checked(DeviceBuffer::allocate(static_cast<std::size_t>(tensor.bytes())));
    for (std::size_t offset = 0; offset < buffer.bytes(); offset += part.bytes()) {
        check(buffer.upload(part.data(), min(part.bytes(), buffer.bytes() - offset), offset));
    }
    return buffer;
}

}  // namespace

HostCopy Tensor::fetch() const {
    HostCopy copy{type, HostTensor(*type, shape.size())};
    check(buffer.download(copy.tensor.data(), copy.tensor.bytes()));
    return copy;
}

const Tensor& TensorStore::add(const std::string& owner, const reference::ElementType& type,
                               const TensorShape& shape, std::optional<Interval> random_values) {
    Values values;
    if (random_values) {
        values = reference::UniformReal{random_values->low, random_values->high, tensors_.size()};
    }
    // A prime, so that the sample meets every lane and channel.
    constexpr Long sample_spacing = 101;
    const bool is_sampled = checks_ == Checks::samples_of_large_tensors && shape.size() > 1'000'000;
    const Tensor& tensor =
        tensors_.emplace_back(Tensor{&type, shape, values, is_sampled ? sample_spacing : 1});
    bytes_by_owner_[owner] += tensor.bytes();
    return tensor;
}

std::size_t TensorStore::allocate(const Device& device, bool leaves_room_to_verify) {
    double total = 0;
    double largest = 0;
    for (const Tensor& tensor : tensors_) {
        total += tensor.bytes();
        largest = max(largest, tensor.bytes());
    }
    // A check holds a step's inputs and one of its outputs.
    const double on_host = leaves_room_to_verify ? 4 * largest : 0;
    const auto countable = [](double bytes) {
        return static_cast<std::size_t>(min(bytes, 0x1p62));
    };
    const auto greediest = std::ranges::max_element(bytes_by_owner_, {},
                                                    &decltype(bytes_by_owner_)::value_type::second);
    const std::size_t spare = spare_device_bytes(
        {.host_bytes = countable(on_host), .device_bytes = countable(total)}, device,
        greediest->first + ": the network is too large (try --batch); this layer takes the most");

    for (Tensor& tensor : tensors_) {
        tensor.buffer = tensor.values ? filled(tensor) : poisoned_buffer(countable(tensor.bytes()));
    }
    return spare;
}

}  // namespace wavetile::profiler::net
