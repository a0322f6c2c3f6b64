// Brings a box of an image's pixels into LDS, with zeros for those outside the image.
#pragma once

#include "wavetile/arch/memory.hpp"
#include "wavetile/arch/thread.hpp"
#include "wavetile/arch/warp_lds.hpp"
#include "wavetile/kernel/direct/halo_job.hpp"

namespace wavetile::detail {

struct Channels {
    int first;
    int count;
};

/// Elements of a piece, of which those from `first` to `end` exist and the rest are zero.
struct PieceSource {
    const unsigned short* data;
    Long stride;
    int first;
    int end;
};

WAVETILE_DEVICE Vector<unsigned short, piece_channels> gather_piece(const PieceSource& source) {
    const auto below = [](int count) {
        return (1U << max(min(count, int{piece_channels}), 0)) - 1;
    };
    const Word wanted = below(source.end) & ~below(source.first);
    // All the loads come first, or each would be waited for.
    Array<Vector<unsigned short, 1>, piece_channels> elements{};
    WAVETILE_UNROLL
    for (int i = 0; i < piece_channels; ++i) {
        const unsigned short* element = arch::offset_by(source.data, i * source.stride);
        if ((wanted >> i & 1) != 0) {
            elements[i] = arch::load<arch::Space::global, 1>(element);
        }
    }
    Vector<unsigned short, piece_channels> piece{};
    WAVETILE_UNROLL
    for (int i = 0; i < piece_channels; ++i) piece.set(i, elements[i].get(0));
    return piece;
}

template <int threads>
class HaloLoader {
public:
    /// Once for a block, with a barrier before the first load.
    WAVETILE_DEVICE static void fill_table(const LdsImage& box, const Image& image, Byte* lds) {
        WAVETILE_NO_UNROLL
        for (int index = arch::thread_index(); index < box.pixels.count; index += threads) {
            const Pixel pixel = box.pixels.at(index);
            const BoxPixel entry{.global_offset = image.offset(pixel),
                                 .lds_offset = box.start + box.offset(pixel),
                                 .position = packed(pixel) | top_bits};
            arch::store<arch::Space::lds>(lds + box.table + index * sizeof(entry),
                                          bit_cast<arch::Piece<sizeof(entry)>>(entry));
        }
    }

    WAVETILE_DEVICE HaloLoader(const LdsImage& box, const Image& image, const Pixel& corner,
                               const Channels& channels, Byte* lds)
        : box_(box),
          image_(image),
          lds_(lds),
          corner_(arch::offset_by(static_cast<const unsigned short*>(image.data),
                                  image.offset(corner) + channels.first)),
          channels_(channels.count),
          start_in_row_(box.row.first + box.row.step * corner[0]) {
        Pixel first{}, end{};
        WAVETILE_UNROLL
        for (int axis = 0; axis < corner.size(); ++axis) {
            first[axis] = within_box(-corner[axis]);
            end[axis] = within_box(image.lengths[axis] - corner[axis]);
        }
        first_inside_ = packed(first);
        end_inside_ = packed(end);
    }

    WAVETILE_DEVICE void start() const {
        const int pieces = box_.pixels.count * box_.pieces.divisor;
        WAVETILE_NO_UNROLL
        for (int first = arch::thread_index(); first < pieces; first += 2 * threads) {
            // Two at a time, to hide the latency of the table and of any single elements.
            const bool has_second = first + threads < pieces;
            const Located one = locate(first), other = locate(has_second ? first + threads : first);
            if (box_.is_vector) {
                start_copy(one);
                if (has_second) start_copy(other);
            } else {
                const auto values = gather(one), other_values = gather(other);
                arch::store<arch::Space::lds>(one.destination, values);
                arch::store<arch::Space::lds>(other.destination, other_values);
            }
        }
    }

private:
    static constexpr Word top_bits = 0x80808080;

    struct Located {
        unsigned short* destination;
        const unsigned short* source;
        int channel;
        int x;
        bool exists;
    };

    WAVETILE_DEVICE static int within_box(int position) {
        return max(min(position, int{longest_box}), 0);
    }
    WAVETILE_DEVICE static Word packed(const Pixel& pixel) {
        return pixel[0] | pixel[1] << 8 | pixel[2] << 16 | static_cast<Word>(pixel[3]) << 24;
    }

    WAVETILE_DEVICE Located locate(int index) const {
        const int channel = box_.pieces.split_off(index) * piece_channels;
        const auto entry = bit_cast<BoxPixel>(arch::load<arch::Space::lds, sizeof(BoxPixel)>(
            lds_ + box_.table + index * sizeof(BoxPixel)));
        const Word inside = (entry.position - first_inside_) & ~(entry.position - end_inside_);
        return {.destination = reinterpret_cast<unsigned short*>(lds_ + entry.lds_offset) + channel,
                .source = arch::offset_by(corner_, entry.global_offset + channel),
                .channel = channel,
                .x = static_cast<int>(entry.position % longest_box),
                .exists = (inside & top_bits) == top_bits && channel < channels_};
    }

    WAVETILE_DEVICE void start_copy(const Located& piece) const {
        arch::start_copy_to_lds(piece.destination, piece.exists ? piece.source : image_.data,
                                piece.exists);
    }

    WAVETILE_DEVICE Vector<unsigned short, piece_channels> gather(const Located& piece) const {
        PieceSource source{.data = piece.source,
                           .stride = 1,
                           .first = 0,
                           .end = piece.exists ? channels_ - piece.channel : 0};
        if (box_.row.length > 0) {
            source.first = -(start_in_row_ + box_.row.step * piece.x + piece.channel);
            source.end = min(source.end, source.first + box_.row.length);
        }
        return gather_piece(source);
    }

    const LdsImage& box_;
    const Image& image_;
    Byte* lds_;
    const unsigned short* corner_;
    int channels_;
    int start_in_row_;
    Word first_inside_;
    Word end_inside_;
};

}  // namespace wavetile::detail
