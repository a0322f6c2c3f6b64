// The further tensors that an epilogue reads, as a caller passes them. Rows and columns are as in
// `Where`: for a convolution, positions and channels.
#pragma once

#include "wavetile/core/array.hpp"
#include "wavetile/kernel/epilogue/epilogue.hpp"

namespace wavetile {

namespace detail {

struct InputSource {
    const void* data = nullptr;
    int element_bytes = 0;
    /// An input that is absent reads as zero. A null pointer is otherwise an error.
    bool is_absent = false;
    bool is_like_output = false;
    /// By batch, row and column.
    Array<Long, 3> strides{};
};

}  // namespace detail

template <Number T>
struct EpilogueInput {
    detail::InputSource source;
};

/// In elements. A stride of 0 repeats the input along that side.
struct InputStrides {
    Long batch = 0;
    Long row = 0;
    Long column = 0;
};

template <Number T>
constexpr EpilogueInput<T> with_strides(const T* data, const InputStrides& strides) {
    return {{.data = data,
             .element_bytes = sizeof(T),
             .strides = {strides.batch, strides.row, strides.column}}};
}

template <Number T>
constexpr EpilogueInput<T> per_row(const T* data) {
    return with_strides(data, {.row = 1});
}

template <Number T>
constexpr EpilogueInput<T> per_column(const T* data) {
    return with_strides(data, {.column = 1});
}

template <Number T>
constexpr EpilogueInput<T> per_channel(const T* data) {
    return per_column(data);
}

/// One value in device memory, such as a scale that an earlier kernel computed.
template <Number T>
constexpr EpilogueInput<T> scalar(const T* data) {
    return with_strides(data, {});
}

/// A full tensor with the output's own strides. It may be the output itself.
template <Number T>
constexpr EpilogueInput<T> like_output(const T* data) {
    return {{.data = data, .element_bytes = sizeof(T), .is_like_output = true}};
}

/// Reads as zero and touches no memory, as C does in BLAS when beta is 0.
template <Number T>
constexpr EpilogueInput<T> absent() {
    return {{.element_bytes = sizeof(T), .is_absent = true}};
}

namespace detail {

/// One `EpilogueInput` for each of the epilogue's inputs, in order: `{per_channel(bias),
/// like_output(z)}`.
template <class InputTypes>
struct EpilogueInputs;

template <class... Ts>
struct EpilogueInputs<Inputs<Ts...>> {
    Array<detail::InputSource, max_epilogue_inputs> sources;

    constexpr EpilogueInputs(EpilogueInput<Ts>... inputs)  // NOLINT(google-explicit-constructor)
        : sources{{inputs.source...}} {}
};

}  // namespace detail

}  // namespace wavetile
