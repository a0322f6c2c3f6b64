// Loads from a wave's common base address plus a 32-bit offset for each lane. A masked lane gets
// zero, with no branch. On AMD this is a buffer load; elsewhere a predicated one.
#pragma once

#include "wavetile/arch/memory.hpp"

namespace wavetile::detail::arch {

/// A buffer is 2 GiB long, and this offset is past its end.
inline constexpr Word masked_offset = 0x80000000;

#if defined(WAVETILE_BACKEND_HIP)

// These names reach the intrinsics under every clang; the builtins came only with clang 19.
#define WAVETILE_BUFFER_LOAD(bytes, type)                      \
    __attribute__((device)) Native<bytes> buffer_load_##bytes( \
        Words4 resource, Word offset, Word scalar_offset,      \
        Word flags) __asm("llvm.amdgcn.raw.buffer.load." type)
WAVETILE_BUFFER_LOAD(1, "i8");
WAVETILE_BUFFER_LOAD(2, "i16");
WAVETILE_BUFFER_LOAD(4, "i32");
WAVETILE_BUFFER_LOAD(8, "v2i32");
WAVETILE_BUFFER_LOAD(16, "v4i32");
#undef WAVETILE_BUFFER_LOAD

/// The base address, which all lanes of the wave share. It is kept as AMD's buffer resource, or the
/// compiler would copy that resource's four registers together again for each step.
class BufferBase {
public:
    WAVETILE_DEVICE explicit BufferBase(const void* address = nullptr) {
#if defined(__GFX11__) || defined(__GFX12__)
        constexpr Word raw_dwords = 0x31004000;
#else
        constexpr Word raw_dwords = 0x00020000;
#endif
        resource_ = Words4{0, 0, masked_offset, raw_dwords};
        advance(reinterpret_cast<UnsignedLong>(address));
    }

    WAVETILE_DEVICE void advance(UnsignedLong bytes) {
        const UnsignedLong address = (UnsignedLong{resource_[1]} << 32 | resource_[0]) + bytes;
        resource_[0] = static_cast<Word>(address);
        // The bits above the 48 of the address would be read as a stride.
        resource_[1] = static_cast<Word>(address >> 32) & 0xFFFF;
    }

    WAVETILE_DEVICE Words4 resource() const { return resource_; }

private:
    Words4 resource_;
};

template <int bytes>
WAVETILE_DEVICE Piece<bytes> buffer_load_piece(const BufferBase& base, Word byte_offset,
                                               CallSite /*caller*/) {
    const Words4 resource = base.resource();
    if constexpr (bytes == 1) return from_native<1>(buffer_load_1(resource, byte_offset, 0, 0));
    if constexpr (bytes == 2) return from_native<2>(buffer_load_2(resource, byte_offset, 0, 0));
    if constexpr (bytes == 4) return from_native<4>(buffer_load_4(resource, byte_offset, 0, 0));
    if constexpr (bytes == 8) return from_native<8>(buffer_load_8(resource, byte_offset, 0, 0));
    if constexpr (bytes == 16) return from_native<16>(buffer_load_16(resource, byte_offset, 0, 0));
}

#else

/// The base address, which all lanes of the wave share.
class BufferBase {
public:
    WAVETILE_DEVICE explicit BufferBase(const void* address = nullptr)
        : address_(static_cast<const Byte*>(address)) {}
    WAVETILE_DEVICE void advance(UnsignedLong bytes) { address_ = offset_by(address_, bytes); }
    WAVETILE_DEVICE const Byte* address() const { return address_; }

private:
    const Byte* address_;
};

template <int bytes>
WAVETILE_DEVICE Piece<bytes> buffer_load_piece(const BufferBase& base, Word byte_offset,
                                               CallSite caller) {
    if (byte_offset >= masked_offset) {
#if defined(WAVETILE_BACKEND_EMULATOR)
        emulator::skip_global_load(emulator::Unit::lane, bytes, caller);
#endif
        return {};
    }
    return load_piece<Space::global, bytes>(offset_by(base.address(), byte_offset), caller);
}

#endif

template <int count, class T>
WAVETILE_DEVICE Vector<T, count> buffer_load(const BufferBase& base, Word byte_offset,
                                             CallSite caller = {}) {
    return {buffer_load_piece<Vector<T, count>::bytes>(base, byte_offset, caller).words};
}

}  // namespace wavetile::detail::arch
