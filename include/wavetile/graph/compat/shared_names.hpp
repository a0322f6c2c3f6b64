// What the two compatibility layers share: the names that hipDNN and cuDNN's front end both have,
// and the calls on handles.
#pragma once

#include <stdexcept>

#include "wavetile/graph/compat/narrow_floats.hpp"
#include "wavetile/graph/device_memory.hpp"
#include "wavetile/graph/graph.hpp"
#include "wavetile/graph/log.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace wavetile::graph::detail::compat {

/// The memory utilities of both libraries throw on failure.
inline void throw_if_bad(const Error& error) {
    if (error.is_bad()) throw std::runtime_error(error.get_message());
}

namespace frontend_names {
using error_t = Error;
using error_object = Error;
using error_code_t = ErrorCode;
using BehaviorNote_t = BehaviorNote;
using BuildPlanPolicy_t = BuildPlanPolicy;
using ConvolutionMode_t = ConvolutionMode;
using DataType_t = DataType;
using HeurMode_t = HeuristicMode;
using NormFwdPhase_t = NormFwdPhase;
using NumericalNote_t = NumericalNote;
using PaddingMode_t = PaddingMode;
using PointwiseMode_t = PointwiseMode;
using ReductionMode_t = ReductionMode;
using ResampleMode_t = ResampleMode;
}  // namespace frontend_names

namespace graph_names {
using Tensor_attributes = TensorAttributes;
using Batchnorm_attributes = BatchnormAttributes;
using Batchnorm_backward_attributes = BatchnormBackwardAttributes;
using Batchnorm_inference_attributes = BatchnormInferenceAttributes;
using Conv_dgrad_attributes = ConvDgradAttributes;
using Conv_fprop_attributes = ConvFpropAttributes;
using Conv_wgrad_attributes = ConvWgradAttributes;
using Layernorm_attributes = LayernormAttributes;
using Layernorm_backward_attributes = LayernormBackwardAttributes;
using Matmul_attributes = MatmulAttributes;
using Pointwise_attributes = PointwiseAttributes;
using Reduction_attributes = ReductionAttributes;
using Resample_attributes = ResampleFwdAttributes;
using Rmsnorm_attributes = RMSNormAttributes;
using Rmsnorm_backward_attributes = RMSNormBackwardAttributes;
}  // namespace graph_names

/// The C calls on a handle, for either's status type.
template <class Status, Status success, Status null_pointer, Status no_memory>
struct HandleCalls {
    static Status create(Handle** handle) {
        if (handle == nullptr) return null_pointer;
        try {
            *handle = new Handle;
        } catch (const std::bad_alloc&) {
            return no_memory;
        }
        return success;
    }
    static Status destroy(Handle* handle) {
        if (handle == nullptr) return null_pointer;
        delete handle;
        return success;
    }
    static Status set_stream(Handle* handle, Stream stream) {
        if (handle == nullptr) return null_pointer;
        handle->set_stream(stream);
        return success;
    }
    static Status get_stream(const Handle* handle, Stream* stream) {
        if (handle == nullptr || stream == nullptr) return null_pointer;
        *stream = handle->stream();
        return success;
    }
};

/// Both keep a handle in a `unique_ptr` to the handle, which is itself a pointer.
struct HandleDeleter {
    void operator()(Handle** handle) const {
        delete *handle;
        delete handle;
    }
};
using OwnedHandle = std::unique_ptr<Handle*, HandleDeleter>;

inline OwnedHandle owned_handle(Stream stream) {
    OwnedHandle owner(new Handle*());
    *owner = new Handle(stream);
    return owner;
}

}  // namespace wavetile::graph::detail::compat
// NOLINTEND(readability-identifier-naming)
