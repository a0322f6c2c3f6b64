#include "wavetile/graph/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "wavetile/graph/source/element_types.hpp"

namespace wavetile::graph {

namespace {

template <class T>
T element_at(const void* element) {
    T value{};
    std::memcpy(&value, element, sizeof(value));
    return value;
}

template <class T>
void store_as(void* element, double value) {
    T stored{};
    if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        const double nearest = std::isnan(value) ? 0 : std::nearbyint(value);
        stored = static_cast<T>(std::clamp<double>(nearest, Limits::min(), Limits::max()));
    } else {
        stored = static_cast<T>(static_cast<SumOf<T>>(value));
    }
    std::memcpy(element, &stored, sizeof(stored));
}

}  // namespace

int element_bytes(DataType type) {
    int bytes = 0;
    detail::visit_stored_type(type, [&](auto zero) { bytes = sizeof(zero); });
    return bytes;
}

double load_element(DataType type, const void* element) {
    if (type == DataType::INT64) return static_cast<double>(element_at<std::int64_t>(element));
    if (type == DataType::UINT8) return element_at<Byte>(element);
    if (type == DataType::BOOLEAN) return element_at<Byte>(element) != 0 ? 1 : 0;
    double value = std::numeric_limits<double>::quiet_NaN();
    detail::visit_stored_type(type, [&]<class T>(T) { value = element_at<T>(element); });
    return value;
}

void store_element(DataType type, void* element, double value) {
    if (detail::is_stored_as_int8(type)) {
        store_as<Byte>(element, type == DataType::BOOLEAN && value != 0 ? 1 : value);
    } else {
        detail::visit_stored_type(type, [&]<class T>(T) { store_as<T>(element, value); });
    }
}

}  // namespace wavetile::graph
