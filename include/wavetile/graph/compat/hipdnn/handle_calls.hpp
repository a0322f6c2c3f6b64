// hipDNN's C calls on handles and plugins.
#pragma once

#include <algorithm>
#include <cstdio>

#include "wavetile/graph/compat/shared_names.hpp"

// NOLINTBEGIN(readability-identifier-naming)
using hipStream_t = wavetile::graph::Stream;
using hipdnnHandle_t = wavetile::graph::Handle*;

enum hipdnnStatus_t {
    HIPDNN_STATUS_SUCCESS,
    HIPDNN_STATUS_NOT_INITIALIZED,
    HIPDNN_STATUS_BAD_PARAM,
    HIPDNN_STATUS_BAD_PARAM_NULL_POINTER,
    HIPDNN_STATUS_BAD_PARAM_NOT_FINALIZED,
    HIPDNN_STATUS_BAD_PARAM_OUT_OF_BOUND,
    HIPDNN_STATUS_BAD_PARAM_SIZE_INSUFFICIENT,
    HIPDNN_STATUS_BAD_PARAM_STREAM_MISMATCH,
    HIPDNN_STATUS_NOT_SUPPORTED,
    HIPDNN_STATUS_INTERNAL_ERROR,
    HIPDNN_STATUS_ALLOC_FAILED,
    HIPDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED,
    HIPDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
    HIPDNN_STATUS_EXECUTION_FAILED,
    HIPDNN_STATUS_PLUGIN_ERROR,
    HIPDNN_STATUS_VERSION_MISMATCH,
};

enum hipdnnPluginLoadingMode_ext_t {
    HIPDNN_PLUGIN_LOADING_ADDITIVE,
    HIPDNN_PLUGIN_LOADING_ABSOLUTE
};

namespace wavetile::graph::detail::compat {
using HipdnnCalls = HandleCalls<hipdnnStatus_t, HIPDNN_STATUS_SUCCESS,
                                HIPDNN_STATUS_BAD_PARAM_NULL_POINTER, HIPDNN_STATUS_ALLOC_FAILED>;
}  // namespace wavetile::graph::detail::compat

inline hipdnnStatus_t hipdnnCreate(hipdnnHandle_t* handle) {
    return wavetile::graph::detail::compat::HipdnnCalls::create(handle);
}
inline hipdnnStatus_t hipdnnDestroy(hipdnnHandle_t handle) {
    return wavetile::graph::detail::compat::HipdnnCalls::destroy(handle);
}
inline hipdnnStatus_t hipdnnSetStream(hipdnnHandle_t handle, hipStream_t stream) {
    return wavetile::graph::detail::compat::HipdnnCalls::set_stream(handle, stream);
}
inline hipdnnStatus_t hipdnnGetStream(hipdnnHandle_t handle, hipStream_t* stream) {
    return wavetile::graph::detail::compat::HipdnnCalls::get_stream(handle, stream);
}

/// It names the statuses that the calls here return.
inline const char* hipdnnGetErrorString(hipdnnStatus_t status) {
    switch (status) {
        case HIPDNN_STATUS_SUCCESS: return "HIPDNN_STATUS_SUCCESS";
        case HIPDNN_STATUS_BAD_PARAM_NULL_POINTER: return "HIPDNN_STATUS_BAD_PARAM_NULL_POINTER";
        case HIPDNN_STATUS_BAD_PARAM_SIZE_INSUFFICIENT:
            return "HIPDNN_STATUS_BAD_PARAM_SIZE_INSUFFICIENT";
        case HIPDNN_STATUS_ALLOC_FAILED: return "HIPDNN_STATUS_ALLOC_FAILED";
        default: return "a status that wavetile never returns";
    }
}

inline hipdnnStatus_t hipdnnSetEnginePluginPaths_ext(std::size_t count, const char* const* paths,
                                                     hipdnnPluginLoadingMode_ext_t mode) {
    if (count > 0 && (paths == nullptr || std::count(paths, paths + count, nullptr) > 0)) {
        return HIPDNN_STATUS_BAD_PARAM_NULL_POINTER;
    }
    wavetile::graph::set_plugin_paths(std::vector<std::string>(paths, paths + count),
                                      static_cast<wavetile::graph::PluginLoadingMode>(mode));
    return HIPDNN_STATUS_SUCCESS;
}

/// With null `paths` it gives their count, and the bytes that the longest takes.
inline hipdnnStatus_t hipdnnGetLoadedEnginePluginPaths_ext(hipdnnHandle_t handle,
                                                           std::size_t* count, char** paths,
                                                           std::size_t* longest) {
    if (handle == nullptr || count == nullptr || longest == nullptr) {
        return HIPDNN_STATUS_BAD_PARAM_NULL_POINTER;
    }
    const std::vector<std::string>& loaded = handle->loaded_plugins();
    std::size_t needed = 0;
    for (const std::string& path : loaded) needed = std::max(needed, path.size() + 1);
    if (paths == nullptr) {
        *longest = needed;
    } else if (*count < loaded.size() || *longest < needed) {
        return HIPDNN_STATUS_BAD_PARAM_SIZE_INSUFFICIENT;
    } else if (std::count(paths, paths + loaded.size(), nullptr) > 0) {
        return HIPDNN_STATUS_BAD_PARAM_NULL_POINTER;
    } else {
        for (const std::string& path : loaded) {
            std::snprintf(*paths++, *longest, "%s", path.c_str());
        }
    }
    *count = loaded.size();
    return HIPDNN_STATUS_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
