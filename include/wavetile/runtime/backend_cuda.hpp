// The CUDA runtime. The driver library is reached through it, so a program links only the runtime
// and starts on a machine with no driver.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <atomic>
#include <cstring>

#include "wavetile/core/tensor_map.hpp"

#define WAVETILE_GPU(name) cuda##name
#include "wavetile/runtime/backend_gpu.hpp"

namespace wavetile::detail::backend {

inline constexpr const char* name = "CUDA";

inline Status describe(int ordinal, DeviceName& text, Device& device) {
    cudaDeviceProp properties{};
    WAVETILE_TRY(checked(cudaGetDeviceProperties(&properties, ordinal), "describing the device"));
    std::memcpy(text, properties.name, sizeof(text) - 1);
    if (properties.major < 8) {
        return Status::unsupported("{} has compute capability {}.{}; wavetile needs 8.0 or later",
                                   text, properties.major, properties.minor);
    }
    device = {.name = text,
              .target = properties.major == 9 ? Target::sm_90a : Target::sm_80,
              .compute_units = properties.multiProcessorCount,
              .memory_bytes = properties.totalGlobalMem,
              .is_emulated = false};
    return {};
}

inline Result<Device> current_device() { return described_device("NVIDIA"); }

enum class Readiness { has_no_body, starts_in_turn, can_start_early };

/// Sets the kernel's attributes on the current device, once. The code that the device would run has
/// no body if, say, a Hopper kernel was built for `sm_90` rather than `sm_90a`: the empty entry
/// then allows only one thread.
inline Readiness prepare(const KernelEntry& kernel) {
    int ordinal = 0;
    if (cudaGetDevice(&ordinal) != cudaSuccess) return Readiness::has_no_body;
    const std::atomic_ref are_ready(kernel.prepared_devices->are_ready);
    const std::atomic_ref can_start_early(kernel.prepared_devices->can_start_early);
    const UnsignedLong device_bit = UnsignedLong{1} << (ordinal % max_devices);

    if ((are_ready.load() & device_bit) == 0) {
        cudaFuncAttributes attributes{};
        if (cudaFuncGetAttributes(&attributes, kernel.function()) != cudaSuccess ||
            attributes.maxThreadsPerBlock < kernel.threads ||
            cudaFuncSetAttribute(kernel.function(), cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 kernel.lds_bytes) != cudaSuccess) {
            static_cast<void>(cudaGetLastError());
            return Readiness::has_no_body;
        }
        if (kernel.starts_early && attributes.ptxVersion >= 90) {
            can_start_early.fetch_or(device_bit);
        }
        are_ready.fetch_or(device_bit);
    }
    return (can_start_early.load() & device_bit) != 0 ? Readiness::can_start_early
                                                      : Readiness::starts_in_turn;
}

inline bool has_body(const KernelEntry& kernel) {
    return prepare(kernel) != Readiness::has_no_body;
}

inline Status launch(const KernelEntry& kernel, const void* arguments, int blocks, Stream stream) {
    const Readiness readiness = prepare(kernel);
    if (readiness == Readiness::has_no_body) {
        return Status::unsupported(
            "the kernel was not compiled for this GPU (Hopper needs "
            "-gencode=arch=compute_90a,code=sm_90a)");
    }
    cudaLaunchAttribute attributes[2]{};
    cudaLaunchConfig_t configuration{.gridDim = dim3(blocks),
                                     .blockDim = dim3(kernel.threads),
                                     .dynamicSmemBytes = static_cast<std::size_t>(kernel.lds_bytes),
                                     .stream = stream,
                                     .attrs = attributes,
                                     .numAttrs = 0};
    if (kernel.cluster > 1) {
        cudaLaunchAttribute& cluster = attributes[configuration.numAttrs++];
        cluster.id = cudaLaunchAttributeClusterDimension;
        cluster.val.clusterDim = {static_cast<unsigned>(kernel.cluster), 1, 1};
    }
    if (readiness == Readiness::can_start_early) {
        cudaLaunchAttribute& early_start = attributes[configuration.numAttrs++];
        early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early_start.val.programmaticStreamSerializationAllowed = 1;
    }
    void* parameters[] = {const_cast<void*>(arguments)};
    return checked(cudaLaunchKernelExC(&configuration, kernel.function(), parameters),
                   "launching a kernel");
}

/// Also true if that cannot be told.
inline bool is_capturing(Stream stream) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    return cudaStreamIsCapturing(stream, &status) != cudaSuccess ||
           status != cudaStreamCaptureStatusNone;
}

template <class Function>
Function* driver_function(const char* symbol) {
    void* address = nullptr;
    constexpr unsigned first_version_with_tensor_maps = 12000;
    static_cast<void>(cudaGetDriverEntryPointByVersion(
        symbol, &address, first_version_with_tensor_maps, cudaEnableDefault, nullptr));
    return reinterpret_cast<Function*>(address);
}

inline CUtensorMapDataType tensor_map_type(int element_bytes) {
    switch (element_bytes) {
        case 1: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
        case 2: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
        case 4: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
        default: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    }
}

inline Status encode(const TensorMapLayout& layout, TensorMap& map) {
    static const auto encode_tiled =
        driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled");
    static const auto encode_im2col =
        driver_function<decltype(cuTensorMapEncodeIm2col)>("cuTensorMapEncodeIm2col");
    if (encode_tiled == nullptr || encode_im2col == nullptr) {
        return Status::unsupported("this CUDA driver cannot make tensor maps");
    }

    Array<cuuint64_t, tensor_map_rank> lengths{}, strides{};
    Array<cuuint32_t, tensor_map_rank> box{}, steps{};
    Long span = layout.element_bytes;
    for (int i = 0; i < layout.rank; ++i) {
        lengths[i] = layout.lengths[i];
        strides[i] = layout.byte_strides[i];
        box[i] = layout.box[i];
        steps[i] = layout.steps[i];
        span += (layout.lengths[i] - 1) * layout.byte_strides[i];
    }
    static_assert(sizeof(CUtensorMap) == sizeof(TensorMap));
    CUtensorMap encoded;
    const auto type = tensor_map_type(layout.element_bytes);
    void* base = const_cast<void*>(layout.base);
    const CUresult result =
        layout.is_im2col
            ? encode_im2col(&encoded, type, layout.rank, base, lengths.begin(), strides.begin() + 1,
                            layout.lower_corner.begin(), layout.upper_corner.begin(), box[0],
                            box[1], steps.begin(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                            CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                            CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE)
            : encode_tiled(&encoded, type, layout.rank, base, lengths.begin(), strides.begin() + 1,
                           box.begin(), steps.begin(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                           CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (result != CUDA_SUCCESS) {
        return {StatusCode::runtime_error, "making a tensor map failed with CUDA driver error {}",
                static_cast<int>(result)};
    }
    std::memcpy(&map, &encoded, sizeof(map));
    // Drivers can set this bit for small tensors with gaps, and the copy engine then faults now and
    // then, as has been reported against Triton. Clearing it is harmless elsewhere.
    constexpr Long small_tensor_bytes = Long{128} * 1024;
    constexpr UnsignedLong faulting_bit = UnsignedLong{1} << 21;
    if (span < small_tensor_bytes) map.words[1] &= ~faulting_bit;
    return {};
}

}  // namespace wavetile::detail::backend
