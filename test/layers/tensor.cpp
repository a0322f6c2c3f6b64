#include "layers/tensor.hpp"

#include <algorithm>

namespace wavetile::test {

namespace {

template <class Visit>
void for_each_offset(const TensorShape& shape, const Visit& visit) {
    reference::detail::for_each_position(shape, 0, shape.size(), [&](const auto& position) {
        visit(reference::detail::offset_in(shape, position));
    });
}

}  // namespace

Values between(double low, double high) {
    // Counted within the test, so that one which runs alone gets the same numbers.
    static const testing::TestInfo* seeded_test = nullptr;
    static UnsignedLong seed = 0;
    const testing::TestInfo* const test = testing::UnitTest::GetInstance()->current_test_info();
    seed = std::exchange(seeded_test, test) == test ? seed + 1 : 0;
    return reference::UniformReal{.low = low, .high = high, .seed = seed};
}

Tensor::Tensor(const reference::ElementType& type, const TensorShape& shape, const Values& values,
               int shift)
    : type_(&type),
      shape_(shape),
      first_byte_(margin_bytes + shift * type.facts.bytes),
      host_(first_byte_ + shape.span() * type.facts.bytes + margin_bytes, 0xFF),
      device_(require(DeviceBuffer::allocate(host_.size()))) {
    if (values) {
        for_each_offset(
            shape, [&](Long offset) { type.store(&host_[first_byte_], offset, values(offset)); });
    }
    require(device_.upload(host_.data(), host_.size()));
}

void* Tensor::device_data() const { return device_.data<Byte>() + first_byte_; }

reference::Elements Tensor::elements() const { return {type_, &host_[first_byte_]}; }

double Tensor::operator[](Long offset) const { return type_->load(&host_[first_byte_], offset); }

const std::vector<Byte>& Tensor::fetch() {
    require(synchronize(nullptr));
    require(device_.download(host_.data(), host_.size()));
    return host_;
}

testing::AssertionResult Tensor::matches(const reference::Definition& definition) {
    std::vector<Byte> rest = fetch();
    const reference::Verdict verdict = reference::verify(definition, elements());
    if (!verdict) return testing::AssertionFailure() << verdict.message();
    const int bytes = type_->facts.bytes;
    for_each_offset(shape_, [&](Long offset) {
        std::fill_n(&rest[first_byte_ + offset * bytes], bytes, 0xFF);
    });
    if (std::ranges::count(rest, 0xFF) == std::ssize(rest)) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "memory between or around the elements was written";
}

DeviceBuffer workspace_of(const Result<std::size_t>& bytes) {
    DeviceBuffer buffer = require(DeviceBuffer::allocate(require(bytes)));
    require(buffer.fill(0xFF));
    return buffer;
}

std::string text_of(const TensorShape& shape) {
    std::string text = "lengths:strides";
    for (int axis = 0; axis < shape.rank; ++axis) {
        text +=
            ' ' + std::to_string(shape.lengths[axis]) + ':' + std::to_string(shape.strides[axis]);
    }
    return text;
}

}  // namespace wavetile::test
