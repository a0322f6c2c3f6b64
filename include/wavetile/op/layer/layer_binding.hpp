// A layer's tensors as values, so that the code which lays out its launches is not a template.
#pragma once

#include <cstring>
#include <type_traits>

#include "wavetile/kernel/layer/layer_jobs.hpp"
#include "wavetile/op/address.hpp"
#include "wavetile/problem/tensor_shape.hpp"
#include "wavetile/runtime/backend.hpp"

namespace wavetile {

/// A layer's last template argument says where its kernels come from. With this one, which
/// `<wavetile/layers.hpp>` defines, they are compiled with the program.
struct BuiltIn;

/// The element types of the layers that are more than a function of each element.
template <class T>
concept LayerNumber = OneOf<T, f32, f16, bf16>;

/// The tensors of a layer that has one of each.
template <class Input, class Output = Input>
struct InputAndOutput {
    const Input* x;
    Output* y;
};

namespace detail {

struct BoundTensor {
    const char* name;
    const void* data;
    TensorShape shape;
    /// 0 for `ElementOffset`.
    int bytes;
    bool is_written = false;
    bool may_be_null = false;
    float stand_in = 0;

    /// Without it an output is not written, and an input reads as `value`.
    BoundTensor optional(float value = 0) const {
        BoundTensor tensor = *this;
        tensor.may_be_null = true;
        tensor.stand_in = value;
        return tensor;
    }

    Long address() const { return address_of(data); }

    WAVETILE_NOINLINE Status check_pointer() const {
        if (bytes == 0) return {};
        if (data == nullptr && !may_be_null && shape.size() > 0) {
            return Status::invalid("{} is null", name);
        }
        if (address() % bytes == 0) return {};
        return Status::invalid("{} is not aligned to its elements' {} bytes", name, bytes);
    }
};

template <class T>
BoundTensor reading(const char* name, const T* data, const TensorShape& shape) {
    return {.name = name, .data = data, .shape = shape, .bytes = stored_bytes<T>};
}

template <class T>
BoundTensor writing(const char* name, T* data, const TensorShape& shape) {
    return {.name = name, .data = data, .shape = shape, .bytes = sizeof(T), .is_written = true};
}

/// In the order of a kernel's operands.
struct BoundTensors {
    Array<BoundTensor, max_elementwise_tensors> tensors{};
    int count = 0;

    BoundTensors() = default;
    BoundTensors(std::initializer_list<BoundTensor> list) {
        for (const BoundTensor& tensor : list) add(tensor);
    }
    void add(const BoundTensor& tensor) { tensors[count++] = tensor; }
    const BoundTensor& operator[](int i) const { return tensors[i]; }

    Status check_pointers() const {
        for (int i = 0; i < count; ++i) WAVETILE_TRY(tensors[i].check_pointer());
        return {};
    }
};

template <class Functor>
FunctorWords words_of(const Functor& functor) {
    static_assert(std::is_trivially_copyable_v<Functor> && sizeof(Functor) <= sizeof(FunctorWords),
                  "a function is passed to its kernel by value, in at most 128 bytes");
    FunctorWords words{};
    if constexpr (!std::is_empty_v<Functor>) {
        std::memcpy(words.words.begin(), &functor, sizeof(functor));
    }
    return words;
}

/// Of a kernel with the usual block.
template <class Kernels, class Kernel, int lds_bytes = 0>
Result<KernelEntry> plain_entry() {
    return Kernels::template entry<Kernel, layer_threads, lds_bytes>();
}

/// While it is set, this thread's layers launch nothing and count their launches here. That gets
/// their online kernels compiled ahead of the first real run.
inline thread_local int* rehearsed_launches = nullptr;

inline Status launch_layer(const Result<KernelEntry>& kernel, const void* job, Long blocks,
                           Stream stream) {
    if (!kernel) return kernel.status();
    if (blocks > int_max) {
        return Status::unsupported("the layer needs {} blocks, which is more than a grid can have",
                                   blocks);
    }
    if (rehearsed_launches != nullptr) {
        ++*rehearsed_launches;
        return {};
    }
    return backend::launch(*kernel, job, static_cast<int>(blocks), stream);
}

}  // namespace detail

}  // namespace wavetile
