// wavetile's stand-in for hipDNN's front end: its names and its defaults, on wavetile's graphs.
#pragma once

#include <filesystem>
#include <utility>

// IWYU pragma: begin_exports
#include "wavetile/graph/compat/hipdnn/handle_calls.hpp"
#include "wavetile/graph/compat/hipdnn/hipdnn_data_sdk/utilities/EngineNames.hpp"
#include "wavetile/graph/compat/hipdnn/hipdnn_data_sdk/utilities/Tensor.hpp"
#include "wavetile/graph/compat/hipdnn/hipdnn_data_sdk/utilities/Workspace.hpp"
#if !defined(HIPDNN_FRONTEND_SKIP_JSON_LIB) && __has_include(<nlohmann/json.hpp>)
#include "wavetile/runtime/json.hpp"
#endif
// IWYU pragma: end_exports

#define HIPDNN_CHECK_ERROR(expression) WAVETILE_GRAPH_TRY(expression)

// NOLINTBEGIN(readability-identifier-naming, google-build-using-namespace)
namespace hipdnn_frontend {

using namespace wavetile::graph::detail::compat::frontend_names;
using namespace hipdnn_data_sdk::types;

using wavetile::graph::BehaviorNote;
using wavetile::graph::BuildPlanPolicy;
using wavetile::graph::ConvolutionMode;
using wavetile::graph::DataType;
using wavetile::graph::Error;
using wavetile::graph::ErrorCode;
using wavetile::graph::FloatConstraint;
using wavetile::graph::HeuristicMode;
using wavetile::graph::IConstraint;
using wavetile::graph::IntConstraint;
using wavetile::graph::Knob;
using wavetile::graph::KnobSetting;
using wavetile::graph::KnobValueType;
using wavetile::graph::KnobValueVariant;
using wavetile::graph::NormFwdPhase;
using wavetile::graph::NumericalNote;
using wavetile::graph::PaddingMode;
using wavetile::graph::PluginLoadingMode;
using wavetile::graph::PointwiseMode;
using wavetile::graph::ReductionMode;
using wavetile::graph::ResampleMode;
using wavetile::graph::StringConstraint;
using wavetile::graph::to_string;
using KnobValueType_t = KnobValueType;
using KnobType_t = std::string;

template <class T>
constexpr DataType getDataTypeEnumFromType() {
    return wavetile::graph::data_type_of<T>;
}

inline bool isUnaryPointwiseMode(PointwiseMode mode) { return input_count(mode) == 1; }
inline bool isBinaryPointwiseMode(PointwiseMode mode) { return input_count(mode) == 2; }
inline bool isTernaryPointwiseMode(PointwiseMode mode) { return input_count(mode) == 3; }

using HipdnnHandleDeleter = wavetile::graph::detail::compat::HandleDeleter;
using HipdnnHandlePtr = wavetile::graph::detail::compat::OwnedHandle;

inline Error createHipdnnHandle(HipdnnHandlePtr& handle, hipStream_t stream = nullptr) {
    handle = wavetile::graph::detail::compat::owned_handle(stream);
    return {};
}
inline std::pair<HipdnnHandlePtr, Error> createHipdnnHandle(hipStream_t stream = nullptr) {
    return {wavetile::graph::detail::compat::owned_handle(stream), Error{}};
}
inline Error setHipdnnHandleStream(const HipdnnHandlePtr& handle, hipStream_t stream) {
    if (handle && hipdnnSetStream(*handle, stream) == HIPDNN_STATUS_SUCCESS) return {};
    return {ErrorCode::INVALID_VALUE, "the handle is null"};
}
inline Error getHipdnnHandleStream(const HipdnnHandlePtr& handle, hipStream_t* stream) {
    if (handle && hipdnnGetStream(*handle, stream) == HIPDNN_STATUS_SUCCESS) return {};
    return {ErrorCode::INVALID_VALUE, "the handle or the pointer to the stream is null"};
}

template <class... Arguments>
auto create_hipdnn_handle(Arguments&&... arguments) {
    return createHipdnnHandle(std::forward<Arguments>(arguments)...);
}
inline constexpr auto& set_hipdnn_handle_stream = setHipdnnHandleStream;
inline constexpr auto& get_hipdnn_handle_stream = getHipdnnHandleStream;

template <class Paths = std::vector<std::filesystem::path>>
Error setEnginePluginPaths(const Paths& paths, PluginLoadingMode mode) {
    wavetile::graph::set_plugin_paths(std::vector<std::string>(std::begin(paths), std::end(paths)),
                                      mode);
    return {};
}
inline Error getLoadedEnginePluginPaths(hipdnnHandle_t handle,
                                        std::vector<std::filesystem::path>& paths) {
    if (handle == nullptr) return {ErrorCode::INVALID_VALUE, "the handle is null"};
    paths.assign(handle->loaded_plugins().begin(), handle->loaded_plugins().end());
    return {};
}

namespace graph {

using namespace wavetile::graph::detail::compat::graph_names;

using wavetile::graph::BatchnormAttributes;
using wavetile::graph::BatchnormBackwardAttributes;
using wavetile::graph::BatchnormInferenceAttributes;
using wavetile::graph::BatchnormInferenceAttributesVarianceExt;
using wavetile::graph::ConvDgradAttributes;
using wavetile::graph::ConvFpropAttributes;
using wavetile::graph::ConvWgradAttributes;
using wavetile::graph::LayernormAttributes;
using wavetile::graph::LayernormBackwardAttributes;
using wavetile::graph::MatmulAttributes;
using wavetile::graph::PointwiseAttributes;
using wavetile::graph::ReductionAttributes;
using wavetile::graph::ResampleBwdAttributes;
using wavetile::graph::ResampleFwdAttributes;
using wavetile::graph::RMSNormAttributes;
using wavetile::graph::RMSNormBackwardAttributes;
using wavetile::graph::TensorAttributes;

class Graph : public wavetile::graph::Graph {
    using TensorPointer = wavetile::graph::TensorPointer;

public:
    Graph() : wavetile::graph::Graph(conventions()) {}

    std::unordered_map<std::int64_t, TensorPointer> getTensorsByUid() const {
        std::unordered_map<std::int64_t, TensorPointer> found;
        for (const TensorPointer& tensor : description_.tensors()) {
            if (tensor->has_uid()) found.emplace(tensor->get_uid(), tensor);
        }
        return found;
    }
    std::unordered_map<std::string, TensorPointer> getTensorsByName() const {
        std::unordered_map<std::string, TensorPointer> found;
        for (const TensorPointer& tensor : description_.tensors()) {
            if (!tensor->get_name().empty()) found.emplace(tensor->get_name(), tensor);
        }
        return found;
    }

    std::pair<Bytes, Error> to_binary() const { return written<Bytes>(); }
    std::pair<std::string, Error> to_json() const { return written<std::string>(); }
    std::pair<Bytes, Error> to_compiled_plan_binary() const {
        std::pair<Bytes, Error> result;
        result.second = serialize_compiled_plan(result.first);
        return result;
    }
    /// Each takes what `deserialize` does.
    template <class... Arguments>
    Error from_binary(const Arguments&... arguments) {
        return deserialize(arguments...);
    }
    template <class... Arguments>
    Error from_json(const Arguments&... arguments) {
        return deserialize(arguments...);
    }
    Error deserialize_compiled_plan(hipdnnHandle_t handle, const Bytes& bytes) {
        return deserialize(handle, bytes);
    }
    Error from_compiled_plan_binary(hipdnnHandle_t handle, const Bytes& bytes) {
        return deserialize(handle, bytes);
    }

private:
    static wavetile::graph::detail::Conventions conventions() {
        wavetile::graph::detail::Conventions own;
        own.must_be_connected = true;
        own.heuristic = HeuristicMode::FALLBACK;
        own.out_of_order = ErrorCode::HIPDNN_BACKEND_ERROR;
        return own;
    }

    template <class Form>
    std::pair<Form, Error> written() const {
        std::pair<Form, Error> result;
        result.second = serialize(result.first);
        return result;
    }
};

}  // namespace graph

}  // namespace hipdnn_frontend
// NOLINTEND(readability-identifier-naming, google-build-using-namespace)
