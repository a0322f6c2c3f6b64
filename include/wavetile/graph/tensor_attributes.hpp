// The description of one tensor of a graph. It owns no memory.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "wavetile/graph/error.hpp"
#include "wavetile/graph/strides.hpp"

namespace wavetile::graph {

/// `NOT_SET` for a type that is no element's.
template <class T>
inline constexpr DataType data_type_of = std::is_same_v<T, float>          ? DataType::FLOAT
                                         : std::is_same_v<T, double>       ? DataType::DOUBLE
                                         : std::is_same_v<T, bool>         ? DataType::BOOLEAN
                                         : std::is_same_v<T, std::uint8_t> ? DataType::UINT8
                                         : std::is_same_v<T, std::int8_t>  ? DataType::INT8
                                         : std::is_same_v<T, std::int32_t> ? DataType::INT32
                                         : std::is_same_v<T, std::int64_t> ? DataType::INT64
                                                                           : DataType::NOT_SET;

class TensorAttributes {
    template <class T>
    using IfElement = std::enable_if_t<data_type_of<T> != DataType::NOT_SET>;

public:
    TensorAttributes() = default;
    /// A scalar that is passed by value, and so has no place in the variant pack.
    template <class T, class = IfElement<T>>
    TensorAttributes(const T& scalar) {  // NOLINT(google-explicit-constructor)
        set_value(scalar);
    }

    TensorAttributes& set_name(std::string name) { return set(name_, std::move(name)); }
    TensorAttributes& set_dim(Sizes dims) { return set(dims_, std::move(dims)); }
    /// In elements.
    TensorAttributes& set_stride(Sizes strides) { return set(strides_, std::move(strides)); }
    TensorAttributes& set_data_type(DataType type) { return set(type_, type); }
    TensorAttributes& set_uid(std::int64_t uid) { return set(uid_, uid); }
    TensorAttributes& clear_uid() { return set(uid_, std::nullopt); }
    /// A virtual tensor lives in registers or in the workspace. A node's outputs start virtual.
    TensorAttributes& set_is_virtual(bool is_virtual) { return set(is_virtual_, is_virtual); }
    TensorAttributes& set_output(bool is_output) { return set_is_virtual(!is_output); }
    /// In bytes, of the pointers that the tensor will be given.
    TensorAttributes& set_alignment(std::int64_t bytes) { return set(alignment_, bytes); }
    /// If it has no value, the variant pack has a pointer to one on the host.
    TensorAttributes& set_is_pass_by_value(bool is_by_value) {
        if (!is_by_value) value_.reset();
        return set(is_by_value_, is_by_value);
    }
    /// Makes it a scalar of this type, passed by value. The value is kept as a `double`.
    template <class T, class = IfElement<T>>
    TensorAttributes& set_value(const T& scalar) {
        if constexpr (std::is_arithmetic_v<T>) {
            value_ = static_cast<double>(scalar);
        } else {
            value_ = static_cast<float>(scalar);
        }
        return set_is_pass_by_value(true)
            .set_data_type(data_type_of<T>)
            .set_dim({1})
            .set_stride({1});
    }
    TensorAttributes& clear_value() { return set_is_pass_by_value(false); }

    const std::string& get_name() const { return name_; }
    const Sizes& get_dim() const { return dims_; }
    const Sizes& get_stride() const { return strides_; }
    DataType get_data_type() const { return type_; }
    bool has_uid() const { return uid_.has_value(); }
    std::int64_t get_uid() const { return uid_.value_or(0); }
    bool get_is_virtual() const { return is_virtual_; }
    std::int64_t get_alignment() const { return alignment_; }
    bool get_is_pass_by_value() const { return is_by_value_; }
    std::optional<double> get_value() const { return value_; }
    /// Nothing unless it has a value of this type.
    template <class T>
    std::optional<T> get_pass_by_value() const {
        if (!value_ || type_ != data_type_of<T>) return std::nullopt;
        if constexpr (std::is_integral_v<T>) {
            // As a `double` it may be out of range: the largest `int64_t` rounds up to 2^63.
            using Limits = std::numeric_limits<T>;
            if (!(*value_ < static_cast<double>(Limits::max()))) return Limits::max();
            if (*value_ < static_cast<double>(Limits::min())) return Limits::min();
        }
        using Wide = std::conditional_t<std::is_arithmetic_v<T>, double, float>;
        return static_cast<T>(static_cast<Wide>(*value_));
    }
    std::int64_t get_volume() const {
        // Unsigned, since dims that overflow are for `validate` to report.
        std::uint64_t volume = 1;
        for (const std::int64_t length : dims_) volume *= length;
        return static_cast<std::int64_t>(volume);
    }

    /// Whether it is whole and sound, as every tensor is once its graph has been validated.
    Error validate() const;

private:
    template <class Field, class Given>
    TensorAttributes& set(Field& field, Given&& given) {
        field = std::forward<Given>(given);
        return *this;
    }

    std::string name_;
    Sizes dims_;
    Sizes strides_;
    DataType type_ = DataType::NOT_SET;
    std::optional<std::int64_t> uid_;
    std::optional<double> value_;
    std::int64_t alignment_ = 16;
    bool is_virtual_ = false;
    bool is_by_value_ = false;
};

using TensorPointer = std::shared_ptr<TensorAttributes>;

}  // namespace wavetile::graph
