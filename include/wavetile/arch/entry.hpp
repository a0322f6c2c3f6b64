// The one `__global__` function. A kernel is a type, and this gives it its arguments and its LDS.
#pragma once

#include "wavetile/arch/namespaces.hpp"
#include "wavetile/arch/target.hpp"
#include "wavetile/core/math.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/kernel.hpp"
#endif

namespace wavetile {

/// Besides these, a kernel has `WAVETILE_DEVICE static void run(const Arguments&, Byte* lds)`. It
/// may also have `blocks_per_unit`: how many blocks must fit a compute unit at once, which caps its
/// registers. The library's own kernels have two more, which are not stable:
/// - `cluster`: how many blocks run together on Hopper, and can reach each other's LDS;
/// - `starts_early`: true if it calls `arch::wait_for_earlier_launch` itself.
template <class Kernel>
concept DeviceKernel = requires {
    typename Kernel::Arguments;
    int{Kernel::threads};
    int{Kernel::lds_bytes};
    bool{Kernel::runs_on(Target{})};
};

namespace detail::arch {

template <class Kernel>
WAVETILE_HOST_DEVICE constexpr int cluster_of() {
    if constexpr (requires { Kernel::cluster; }) {
        return Kernel::cluster;
    } else {
        return 1;
    }
}

template <class Kernel>
inline constexpr bool starts_early = requires { requires Kernel::starts_early; };

template <class Kernel>
inline constexpr int blocks_per_unit = 1;
template <class Kernel>
    requires requires { Kernel::blocks_per_unit; }
inline constexpr int blocks_per_unit<Kernel> = Kernel::blocks_per_unit;

/// Another target's instruction is a fatal error to the compiler, so there the entry is empty.
#if defined(WAVETILE_PASS_TARGET)
template <class Kernel>
inline constexpr bool has_body = Kernel::runs_on(WAVETILE_PASS_TARGET);
#else
template <class Kernel>
inline constexpr bool has_body = false;
#endif

#if defined(WAVETILE_BACKEND_EMULATOR)

template <class Kernel>
void entry(const void* arguments, Byte* lds) {
    Kernel::run(*static_cast<const typename Kernel::Arguments*>(arguments), lds);
}

template <class Kernel>
inline constexpr emulator::EmulatedKernel emulated_kernel{
    .body = entry<Kernel>,
    .argument_bytes = sizeof(typename Kernel::Arguments),
    .signature = emulator::signature_with<Kernel>};

#elif !defined(WAVETILE_COMPILES_KERNELS)
#error \
    "wavetile's kernels need the GPU's compiler: build this file with hipcc, clang -x hip or nvcc"
#elif defined(WAVETILE_BACKEND_HIP)

/// Registers need not be saved for blocks that have no room in LDS.
template <class Kernel>
inline constexpr int fitting_blocks =
    min(blocks_per_unit<Kernel>,
        max(facts_of(compiled_target).lds_bytes_per_unit / max(int{Kernel::lds_bytes}, 1), 1));

/// A compute unit has four SIMDs.
template <class Kernel>
inline constexpr int waves_per_simd =
    ceil_div(fitting_blocks<Kernel> * Kernel::threads, 4 * facts_of(compiled_target).wave_size);

template <class Kernel>
__attribute__((global, amdgpu_flat_work_group_size(Kernel::threads, Kernel::threads),
               amdgpu_waves_per_eu(waves_per_simd<Kernel>))) void
entry(const typename Kernel::Arguments /*arguments*/) {
    if constexpr (has_body<Kernel>) {
        __attribute__((shared,
                       aligned(16))) Byte lds[Kernel::lds_bytes > 0 ? Kernel::lds_bytes : 1];
        // Read in place. Through the parameter, the compiler may first copy them all to scratch.
        // NOLINTNEXTLINE(google-readability-casting): only this cast changes the address space.
        Kernel::run(*(const typename Kernel::Arguments*)__builtin_amdgcn_kernarg_segment_ptr(),
                    lds);
    }
}

#else

/// The bound on threads also tells the host whether the entry has a body.
template <class Kernel>
__global__ void __launch_bounds__(has_body<Kernel> ? Kernel::threads : 1, blocks_per_unit<Kernel>)
    entry(const __grid_constant__ typename Kernel::Arguments arguments) {
    if constexpr (has_body<Kernel>) {
        extern __shared__ __align__(1024) Byte wavetile_lds[];
        Kernel::run(arguments, wavetile_lds);
    }
}

#endif

}  // namespace detail::arch

}  // namespace wavetile
