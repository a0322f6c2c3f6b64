// Steering the compilers, mostly by empty assembly statements that hide from the optimiser where a
// value came from. None changes a result: each keeps some compiler from a choice that costs
// registers or time.
#pragma once

#include "wavetile/arch/namespaces.hpp"
#include "wavetile/core/traits.hpp"

namespace wavetile::detail::arch {

/// Whether this pass is for an AMD chip whose sums and other values draw on one file of registers.
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
inline constexpr bool pools_registers = true;
#else
inline constexpr bool pools_registers = false;
#endif

/// The same number. Given addresses that are each a step on from the last, nvcc would otherwise
/// work each out afresh in several times the instructions, and clang would keep every multiple of
/// the step in scalar registers.
WAVETILE_DEVICE Long settled(Long value) {
#if defined(__CUDA_ARCH__)
    asm("" : "+l"(value));
#elif defined(__HIP_DEVICE_COMPILE__)
    asm("" : "+v"(value));
#endif
    return value;
}

/// The same pointer. Where nvcc 13.0 can trace pointers back to the integers that they were made
/// from, its search for their address spaces may never end.
template <class T>
WAVETILE_DEVICE T* untraceable(T* pointer) {
#if defined(__CUDA_ARCH__)
    asm("" : "+l"(pointer));
#endif
    return pointer;
}

/// The same pointer into LDS. nvcc would otherwise work it out afresh in each branch that uses it.
template <class T>
WAVETILE_DEVICE T* settled_in_lds(T* pointer) {
#if defined(__CUDA_ARCH__)
    auto address = static_cast<Word>(__cvta_generic_to_shared(pointer));
    asm volatile("" : "+r"(address));
    return static_cast<T*>(__cvta_shared_to_generic(address));
#else
    return pointer;
#endif
}

/// The same number. nvcc works out what follows from it here, and does not hold that in registers
/// from before a loop.
WAVETILE_DEVICE int fresh(int value) {
#if defined(__CUDA_ARCH__)
    asm volatile("" : "+r"(value));
#endif
    return value;
}

/// A zero of which AMD's compiler knows only that the whole wave has it. What depends on it is
/// worked out here, and not held in scalar registers from before a loop.
WAVETILE_DEVICE int fresh_zero() {
    int zero = 0;
#if defined(__HIP_DEVICE_COMPILE__)
    asm volatile("" : "+s"(zero));
#endif
    return zero;
}

/// The same value. AMD's compiler finishes it here, which frees the masks that went into it, and
/// keeps it and what follows from it in vector registers.
template <OneOf<int, Word> T>
WAVETILE_DEVICE T in_vector_register(T value) {
#if defined(__HIP_DEVICE_COMPILE__)
    asm volatile("" : "+v"(value));
#endif
    return value;
}

/// Ends one of several branches that differ only in the registers that they read. Otherwise clang
/// joins them into one that indexes at run time, which puts the registers in scratch memory.
template <int label>
WAVETILE_DEVICE void keep_branch_apart() {
#if defined(WAVETILE_BACKEND_HIP)
    asm volatile("; branch %0" ::"n"(label));
#endif
}

/// Hides that a block of sums starts as the others do. For gfx908, clang 17 (ROCm 5.7) copies a
/// shared start with an instruction that does not exist.
WAVETILE_DEVICE void keep_start_apart([[maybe_unused]] auto& block) {
#if defined(__gfx908__) && __clang_major__ == 17
    auto first = block[0];
    asm volatile("" : "+v"(first));
    block[0] = first;
#endif
}

}  // namespace wavetile::detail::arch
