// Loads and stores of whole vectors, in global memory and LDS. An address must be aligned to the
// vector's size, or to 16 bytes if that is less.
#pragma once

#include "wavetile/arch/namespaces.hpp"
#include "wavetile/core/call_site.hpp"
#include "wavetile/core/math.hpp"
#include "wavetile/core/vector.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/memory.hpp"
#endif

namespace wavetile::arch {

enum class Space { global, lds };

}  // namespace wavetile::arch

namespace wavetile::detail::arch {

/// Whether so many bytes are one instruction's worth, or several of the widest's.
template <int bytes>
inline constexpr bool is_whole_pieces = is_power_of_two(bytes) || bytes % widest_access_bytes == 0;

/// What one instruction moves.
template <int bytes>
using Piece = Vector<Byte, bytes>;

#if defined(WAVETILE_BACKEND_EMULATOR)

// Out of line and with few arguments, to save compile time: every load and store calls one.
template <Space space, int bytes>
[[gnu::cold]] WAVETILE_NOINLINE void inspect_load(const void* address, CallSite caller) {
    using enum emulator::Traffic;
    emulator::inspect(space == Space::lds ? lds_load : global_load, emulator::Unit::lane, address,
                      bytes, caller);
}

template <Space space, int bytes>
[[gnu::cold]] WAVETILE_NOINLINE void inspect_store(const void* address, Piece<bytes> piece,
                                                   CallSite caller) {
    using enum emulator::Traffic;
    emulator::inspect(space == Space::lds ? lds_store : global_store, emulator::Unit::lane, address,
                      bytes, caller, &piece);
}

template <Space space, int bytes>
Piece<bytes> load_piece(const void* address, CallSite caller) {
    if (emulator::needs_inspection<space == Space::lds, bytes>(address)) {
        inspect_load<space, bytes>(address, caller);
    }
    Piece<bytes> piece{};
    __builtin_memcpy(&piece, address, bytes);
    return piece;
}

template <Space space, int bytes>
void store_piece(void* address, const Piece<bytes>& piece, CallSite caller) {
    if (emulator::needs_inspection<space == Space::lds, bytes>(address)) {
        inspect_store<space, bytes>(address, piece, caller);
    }
    __builtin_memcpy(address, &piece, bytes);
}

#else

#if defined(WAVETILE_BACKEND_HIP)
using Words2 = Word __attribute__((ext_vector_type(2)));
using Words4 = Word __attribute__((ext_vector_type(4)));
#else
using Words2 = uint2;
using Words4 = uint4;
#endif

/// The type for which the compiler emits one instruction of this width.
template <int bytes>
using Native =
    Conditional<bytes == 16, Words4, Conditional<bytes == 8, Words2, UnsignedOfSize<bytes>>>;

template <int bytes>
WAVETILE_DEVICE Piece<bytes> from_native(Native<bytes> value) {
    if constexpr (bytes <= 4) {
        return {{value}};
    } else if constexpr (bytes == 8) {
        return {{value.x, value.y}};
    } else {
        return {{value.x, value.y, value.z, value.w}};
    }
}

template <int bytes>
WAVETILE_DEVICE Native<bytes> to_native(const Piece<bytes>& piece) {
    if constexpr (bytes <= 4) {
        return static_cast<Native<bytes>>(piece.words[0]);
    } else if constexpr (bytes == 8) {
        return {piece.words[0], piece.words[1]};
    } else {
        return {piece.words[0], piece.words[1], piece.words[2], piece.words[3]};
    }
}

/// Naming the address space spares the slower instructions that work out the space at run time.
template <Space space, int bytes>
WAVETILE_DEVICE auto* native_pointer(const void* address) {
#if defined(WAVETILE_BACKEND_HIP)
    // NOLINTBEGIN(google-readability-casting): only this cast changes the address space.
    if constexpr (space == Space::global) {
        return (__attribute__((address_space(1))) Native<bytes>*)address;
    } else {
        return (Native<bytes>*)address;
    }
    // NOLINTEND(google-readability-casting)
#else
    if constexpr (space == Space::global) {
        address = __cvta_global_to_generic(reinterpret_cast<UnsignedLong>(address));
    }
    return static_cast<Native<bytes>*>(const_cast<void*>(address));
#endif
}

template <Space space, int bytes>
WAVETILE_DEVICE Piece<bytes> load_piece(const void* address, CallSite /*caller*/) {
    return from_native<bytes>(*native_pointer<space, bytes>(address));
}

template <Space space, int bytes>
WAVETILE_DEVICE void store_piece(void* address, const Piece<bytes>& piece, CallSite /*caller*/) {
    *native_pointer<space, bytes>(address) = to_native(piece);
}

#endif

/// Asks NVIDIA's L2 cache for the bytes there, and does not wait. Elsewhere it does nothing.
WAVETILE_DEVICE void prefetch_global([[maybe_unused]] const void* address) {
#if defined(__CUDA_ARCH__)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// `pointer + offset` with wrapping arithmetic, for addresses that may lie outside the tensor.
template <class T>
WAVETILE_HOST_DEVICE T* offset_by(T* pointer, UnsignedLong elements) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<T*>(reinterpret_cast<UnsignedLong>(pointer) + elements * sizeof(T));
}

}  // namespace wavetile::detail::arch

namespace wavetile::arch {

template <Space space, int count, class T>
WAVETILE_DEVICE Vector<T, count> load(const T* address, CallSite caller = {}) {
    static_assert(detail::arch::is_whole_pieces<Vector<T, count>::bytes>,
                  "a load must be of 1, 2, 4 or 8 bytes, or a multiple of 16");
    constexpr int bytes = min(Vector<T, count>::bytes, widest_access_bytes);
    Vector<T, count> vector{};
    WAVETILE_UNROLL
    for (int at = 0; at < vector.bytes; at += bytes) {
        const auto piece = detail::arch::load_piece<space, bytes>(
            reinterpret_cast<const Byte*>(address) + at, caller);
        WAVETILE_UNROLL
        for (int i = 0; i < piece.word_count; ++i) vector.words[at / 4 + i] = piece.words[i];
    }
    return vector;
}

template <Space space, class T, int count>
WAVETILE_DEVICE void store(T* address, const Vector<T, count>& vector, CallSite caller = {}) {
    static_assert(detail::arch::is_whole_pieces<Vector<T, count>::bytes>,
                  "a store must be of 1, 2, 4 or 8 bytes, or a multiple of 16");
    constexpr int bytes = min(Vector<T, count>::bytes, widest_access_bytes);
    WAVETILE_UNROLL
    for (int at = 0; at < vector.bytes; at += bytes) {
        detail::arch::Piece<bytes> piece{};
        WAVETILE_UNROLL
        for (int i = 0; i < piece.word_count; ++i) piece.words[i] = vector.words[at / 4 + i];
        detail::arch::store_piece<space, bytes>(reinterpret_cast<Byte*>(address) + at, piece,
                                                caller);
    }
}

}  // namespace wavetile::arch
