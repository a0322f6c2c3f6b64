// The last stage of every path to global memory: applies the epilogue to a few adjacent sums, and
// stores them.
#pragma once

#include "wavetile/arch/convert.hpp"
#include "wavetile/arch/memory.hpp"
#include "wavetile/kernel/arguments.hpp"

namespace wavetile::detail {

/// A lane makes one for a column, and then writes any number of lines of it. `width` is 1, or
/// `output_vector` if the output allows.
template <int width, MatrixShape shape, class Extras>
class ColumnWriter {
public:
    using Sum = typename Extras::Sum;
    /// A line, as its index along each of the rows' axes.
    using Line = Digits<shape.row_axes>;

    WAVETILE_DEVICE ColumnWriter(const Output& output, const Extras& extras, int batch, int column)
        : output_(output),
          extras_(extras),
          batch_(batch),
          column_(column),
          place_(place<batch_side>(batch) + place<column_side>(column)) {
        WAVETILE_UNROLL
        for (int i = 0; i < companion_count; ++i) {
            const Companion& companion = extras.companions[i];
            companion_offsets_[i] = companion.origin +
                                    offset(companion, batch_side, split<batch_side>(batch)) +
                                    offset(companion, column_side, split<column_side>(column));
        }
    }

    /// Calls `get_sums()` for a `Vector` of them, unless the elements are outside the output.
    WAVETILE_DEVICE void write(int line, auto get_sums) const {
        if constexpr (OneOf<typename Extras::OutputView, Affine>) {
            write(split<row_side>(line), get_sums);
        } else if (output_.map.contains(place_ + place<row_side>(line))) {
            const Location<Long> location =
                locate_element(extras_.output_view, batch_, line, column_);
            if (location.is_valid) store(location.offset, split<row_side>(line), get_sums());
        }
    }

    WAVETILE_DEVICE void write(const Line& line, auto get_sums) const {
        const Place element =
            place_ + output_.map.template place_of<UnsignedLong, shape, row_side>(line);
        if (output_.map.contains(element)) {
            store(static_cast<Long>(element.offset), line, get_sums());
        }
    }

private:
    using Element = typename Extras::Element;
    using Place = detail::Place<UnsignedLong, shape.bounds>;
    static constexpr int companion_count = decltype(Extras::companions)::size();

    template <Side side>
    WAVETILE_DEVICE Place place(int index) const {
        return output_.map.template place<UnsignedLong, shape, side>(index);
    }

    template <Side side>
    WAVETILE_DEVICE auto split(int index) const {
        return output_.map.template split<shape, side>(index);
    }

    WAVETILE_DEVICE static UnsignedLong offset(const Companion& companion, Side side,
                                               const auto& digits) {
        return digits.template dot<UnsignedLong>(companion.strides[side]);
    }

    WAVETILE_DEVICE void store(Long position, const Line& line,
                               const Vector<Sum, width>& sums) const {
        using Inputs = typename Extras::Inputs;
        arch::store<arch::Space::global>(static_cast<Element*>(output_.data) + position,
                                         results(sums, line, Inputs{}, Iota<Inputs::count>{}));
    }

    /// A companion's value for element `i` of the vector, which never leaves the innermost axis.
    WAVETILE_DEVICE Long value(int index, const Line& line, int i) const {
        const Companion& companion = extras_.companions[index];
        return static_cast<Long>(companion_offsets_[index] + offset(companion, row_side, line)) +
               i * companion.strides[column_side][0];
    }

    template <class T>
    WAVETILE_DEVICE Vector<T, width> input(int companion, const Line& line) const {
        const auto* data = static_cast<const T*>(extras_.companions[companion].data);
        if (data == nullptr) return {};
        if (width == 1 || extras_.companions[companion].is_vector) {
            return arch::load<arch::Space::global, width>(data + value(companion, line, 0));
        }
        Vector<T, width> elements{};
        WAVETILE_UNROLL
        for (int i = 0; i < width; ++i) {
            elements.set(
                i, arch::load<arch::Space::global, 1>(data + value(companion, line, i)).get(0));
        }
        return elements;
    }

    template <class... Ts, int... companions>
    WAVETILE_DEVICE Vector<Element, width> results(const Vector<Sum, width>& sums, const Line& line,
                                                   Inputs<Ts...>, Sequence<companions...>) const {
        return apply(sums, line, input<Ts>(companions, line)...);
    }

    WAVETILE_DEVICE Vector<Element, width> apply(const Vector<Sum, width>& sums,
                                                 [[maybe_unused]] const Line& line,
                                                 const auto&... inputs) const {
        const auto result = [&](int i) {
            if constexpr (Extras::wants_where) {
                constexpr int first = Extras::Inputs::count;
                const Where where{value(first, line, i), value(first + 1, line, i),
                                  value(first + 2, line, i)};
                return extras_.functor(sums.get(i), arch::widen(inputs.get(i))..., where);
            } else {
                return extras_.functor(sums.get(i), arch::widen(inputs.get(i))...);
            }
        };
        Array<decltype(result(0)), width> values{};
        WAVETILE_UNROLL
        for (int i = 0; i < width; ++i) values[i] = result(i);
        return arch::narrow_all<Element>(values);
    }

    const Output& output_;
    const Extras& extras_;
    int batch_;
    int column_;
    Place place_;
    Array<UnsignedLong, companion_count> companion_offsets_{};
};

}  // namespace wavetile::detail
