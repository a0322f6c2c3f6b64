// Which runtime a file is built for, and the function attributes that follow from it.
#pragma once

// A build names its backend so that files with no kernel can use an ordinary C++ compiler.
// Otherwise the compiler decides.
#if !defined(WAVETILE_BACKEND_HIP) && !defined(WAVETILE_BACKEND_CUDA) && \
    !defined(WAVETILE_BACKEND_EMULATOR)
#if defined(__HIP__)
#define WAVETILE_BACKEND_HIP 1
#elif defined(__CUDACC__)
#define WAVETILE_BACKEND_CUDA 1
#else
#define WAVETILE_BACKEND_EMULATOR 1
#endif
#endif

#if defined(WAVETILE_BACKEND_HIP) && defined(__HIP__)
#define WAVETILE_COMPILES_KERNELS 1
#define WAVETILE_DEVICE __attribute__((device, always_inline)) inline
#define WAVETILE_HOST_DEVICE __attribute__((host, device, always_inline)) inline
#elif defined(WAVETILE_BACKEND_CUDA) && defined(__CUDACC__)
#define WAVETILE_COMPILES_KERNELS 1
#define WAVETILE_DEVICE __device__ __forceinline__
#define WAVETILE_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define WAVETILE_DEVICE inline
#define WAVETILE_HOST_DEVICE inline
#endif

// Older clangs let device code use a deduction guide only if it is marked for the device.
#if defined(__HIP__) && __clang_major__ < 18
#define WAVETILE_DEDUCTION_GUIDE __attribute__((host, device))
#else
#define WAVETILE_DEDUCTION_GUIDE
#endif

// On a GPU an array stays in registers only if every loop over it is unrolled. The emulator keeps
// its loops, which compiles several times faster.
#if defined(WAVETILE_COMPILES_KERNELS) && \
    (defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__))
#define WAVETILE_UNROLL _Pragma("unroll")
#define WAVETILE_NO_UNROLL _Pragma("unroll 1")
#else
#define WAVETILE_UNROLL
#define WAVETILE_NO_UNROLL
#endif

#if defined(WAVETILE_BACKEND_EMULATOR)
#define WAVETILE_COMPILES_KERNELS 1
#endif

// For host code that would otherwise be copied into every caller, at a cost in compile time.
// A HIP compiler also keeps it small, since unrolling it would take longer than compiling a kernel.
#if defined(__HIP__)
#define WAVETILE_NOINLINE __attribute__((noinline, minsize))
#else
#define WAVETILE_NOINLINE __attribute__((noinline))
#endif
