// A row-major tile in LDS, swizzled so that reading down a column meets no conflict in 32 banks.
#pragma once

#include "wavetile/arch/memory.hpp"
#include "wavetile/tensor/transforms.hpp"

namespace wavetile {

/// A view of LDS, which owns no memory. With rows of 128 bytes this is also the layout that TMA
/// writes and `wgmma` reads.
template <class T, int row_count, int column_count>
class LdsTile {
public:
    using Element = T;
    static constexpr int rows = row_count;
    static constexpr int columns = column_count;
    static constexpr int row_bytes = columns * static_cast<int>(sizeof(T));
    static constexpr int bytes = rows * row_bytes;
    static_assert(is_power_of_two(row_bytes) && row_bytes >= widest_access_bytes,
                  "an LDS tile's row must be a power of two, and at least 16 bytes");

    WAVETILE_HOST_DEVICE static constexpr auto descriptor() {
        constexpr int bank_line_bytes = 128;
        constexpr SwizzlePattern pattern{
            .chunk = widest_access_bytes / static_cast<int>(sizeof(T)),
            .rows_per_phase = max(bank_line_bytes / row_bytes, 1),
            .phases = min(row_bytes, bank_line_bytes) / widest_access_bytes};
        return packed(Constant<rows>{}, Constant<columns>{}) | swizzle<0, pattern>();
    }

    /// In elements.
    WAVETILE_HOST_DEVICE static constexpr int offset_of(int row, int column) {
        constexpr auto layout = descriptor();
        return layout.template locate<int>(Array{row, column}).offset;
    }

    /// `memory` must be aligned to 16 bytes.
    WAVETILE_DEVICE explicit LdsTile(Byte* memory) : data_(reinterpret_cast<T*>(memory)) {}

    /// `count` rows from `first` on, which must be a multiple of 8.
    template <int count>
    WAVETILE_DEVICE LdsTile<T, count, columns> rows_from(int first) const {
        return LdsTile<T, count, columns>(reinterpret_cast<Byte*>(data_ + first * columns));
    }

    /// The element's row is `row + further`. Give as `further` what is known at compile time: it
    /// then becomes part of the instruction, and not of an address register.
    WAVETILE_DEVICE T* at(int row, int column, int further = 0) const {
        const int within_period = further % swizzle_period;
        return data_ + offset_of(row + within_period, column) + (further - within_period) * columns;
    }

    /// A vector must not straddle a multiple of 16 bytes.
    template <int count>
    WAVETILE_DEVICE Vector<T, count> load(int row, int column, int further = 0,
                                          CallSite caller = {}) const {
        return arch::load<arch::Space::lds, count>(at(row, column, further), caller);
    }
    template <int count>
    WAVETILE_DEVICE void store(const Vector<T, count>& vector, int row, int column, int further = 0,
                               CallSite caller = {}) const {
        arch::store<arch::Space::lds>(at(row, column, further), vector, caller);
    }

private:
    static constexpr int swizzle_period = 8;
    T* data_;
};

}  // namespace wavetile
