// What each `DataType` is to the kernels.
#pragma once

#include "wavetile/core/number.hpp"
#include "wavetile/graph/enums.hpp"

namespace wavetile::graph::detail {

/// Gives `visit` a zero of the type that holds such elements. False if there is none.
template <class Visit>
bool visit_stored_type(DataType type, const Visit& visit) {
    switch (type) {
        case DataType::FLOAT: visit(f32{}); break;
        case DataType::HALF: visit(f16{}); break;
        case DataType::BFLOAT16: visit(bf16{}); break;
        case DataType::DOUBLE: visit(f64{}); break;
        case DataType::INT32: visit(i32{}); break;
        // Formulas turn the last two into signed bytes and back.
        case DataType::INT8:
        case DataType::UINT8:
        case DataType::BOOLEAN: visit(i8{}); break;
        case DataType::FP8_E4M3: visit(e4m3{}); break;
        case DataType::FP8_E5M2: visit(e5m2{}); break;
        case DataType::FP8_E4M3_FNUZ: visit(e4m3_fnuz{}); break;
        case DataType::FP8_E5M2_FNUZ: visit(e5m2_fnuz{}); break;
        default: return false;
    }
    return true;
}

/// Such as "f16", or null.
inline const char* stored_name(DataType type) {
    const char* name = nullptr;
    visit_stored_type(type, [&]<class T>(T) { name = number_facts<T>.name; });
    return name;
}

/// Kernels take its bytes for signed ones, so only a formula can read or write it.
inline bool is_stored_as_int8(DataType type) {
    return type == DataType::UINT8 || type == DataType::BOOLEAN;
}

inline bool is_16_bit_float(DataType type) {
    return type == DataType::HALF || type == DataType::BFLOAT16;
}

inline bool is_layer_type(DataType type) {
    return type == DataType::FLOAT || is_16_bit_float(type);
}

/// `float` cannot hold all its values.
inline bool needs_double(DataType type) {
    return type == DataType::DOUBLE || type == DataType::INT32 || type == DataType::INT64;
}

}  // namespace wavetile::graph::detail
