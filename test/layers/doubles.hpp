// A packed tensor in double, for the tests of the references themselves.
#pragma once

#include "layers/tensor.hpp"
#include "wavetile/layer_references.hpp"

namespace wavetile::test {

struct Doubles {
    Doubles(const TensorShape& shape, const Values& value_at) : values(shape.span()) {
        for (Long i = 0; i < shape.span(); ++i) values[i] = value_at(i);
    }
    explicit Doubles(const reference::Definition& definition) : values(definition.shape.span()) {
        reference::compute(definition, values.data());
    }
    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the elements.
    operator reference::Elements() const { return reference::elements(values.data()); }

    std::vector<double> values;
};

}  // namespace wavetile::test
