#include "net/tensor_store.hpp"

#include <algorithm>

#include "host/failure.hpp"
#include "wavetile/reference/fill.hpp"

namespace wavetile::profiler::net {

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
    const Tensor& tensor = tensors_.emplace_back(Tensor{&type, shape, values});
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
    const double on_host = largest * (leaves_room_to_verify ? 4 : 1);
    const auto countable = [](double bytes) {
        return static_cast<std::size_t>(min(bytes, 0x1p62));
    };
    const auto greediest = std::ranges::max_element(bytes_by_owner_, {},
                                                    &decltype(bytes_by_owner_)::value_type::second);
    const std::size_t spare = spare_device_bytes(
        {.host_bytes = countable(on_host), .device_bytes = countable(total)}, device,
        greediest->first + ": the network is too large (try --batch); this layer takes the most");

    for (Tensor& tensor : tensors_) {
        tensor.buffer = tensor.values
                            ? uploaded(HostTensor(*tensor.type, tensor.shape.size(), tensor.values))
                            : poisoned_buffer(countable(tensor.bytes()));
    }
    return spare;
}

}  // namespace wavetile::profiler::net
