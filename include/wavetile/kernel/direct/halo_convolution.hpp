// The halo kernel for forward convolution and the phases of backward data. The slab's filters stay
// in LDS. Each wave takes its rows of a tile's pixels, and two terms a step.
#pragma once

#include "wavetile/kernel/direct/halo_block.hpp"
#include "wavetile/kernel/output_writer.hpp"

namespace wavetile::detail {

template <Number Input, GemmInstance instance, class Extras>
class HaloConvolution {
    using Block = HaloBlock<instance>;

public:
    WAVETILE_DEVICE static void run(const HaloJob& job, const Extras& extras, Byte* lds) {
        const Block block(job, lds);
        const int first_row = arch::wave_index<arch::warp_size>() * wave_rows;
        Array<int, blocks_down> rows{};
        WAVETILE_UNROLL
        for (int down = 0; down < blocks_down; ++down) {
            rows[down] = block.halo_offset(first_row + 16 * down + lane() % 16);
        }

        arch::block_barrier();

        begin_in_order(job.schedule.joins_sibling);
        load_filters(job, block, lds + job.other.start);
        WAVETILE_NO_UNROLL
        for (int tile = block.share; tile < job.tiles.count; tile += job.schedule.workers) {
            const Pixel corner = job.corner_of(tile);
            block.start_loading(job.halo, job.stencil.input, job.stencil.start_of(corner),
                                block.inputs);
            Block::finish_loading();
            const Sums sums = multiply(job, block, rows, lds);
            // The sums leave through the halo's memory.
            arch::block_barrier();
            store(job, extras, block, sums, corner, first_row, lds);
            arch::block_barrier();
        }
        end_in_order(job.schedule.joins_sibling);
    }

private:
    using Instruction = arch::MmaSync<Input>;
    static constexpr int wave_rows = instance.m / instance.waves_m;
    static constexpr int blocks_down = wave_rows / 16;
    static constexpr int blocks_across = instance.n / 8;
    using Sums = Array<Array<typename Instruction::Sums, blocks_across>, blocks_down>;

    /// Two groups of 4 share a piece. Each is multiplied with the other's inputs masked, into sums
    /// of its own: zeros among the weights would not keep a NaN in its group.
    static constexpr int groups_per_piece = Block::reader_outputs / instance.k;

    WAVETILE_DEVICE static int lane() { return arch::lane_index<arch::warp_size>(); }

    /// As a piece for each term and output channel.
    WAVETILE_DEVICE static void load_filters(const HaloJob& job, const Block& block,
                                             Byte* filters) {
        const Stencil& stencil = job.stencil;
        const StencilFilter& filter = stencil.filter;
        const int first_in_group = block.outputs.first - block.first_group * stencil.outputs;
        WAVETILE_NO_UNROLL
        for (int index = arch::thread_index(); index < round_up(job.terms(), 2) * instance.n;
             index += Block::threads) {
            const int output = index % instance.n;
            int tap_index = index / instance.n;
            const int input = job.pieces_per_group.split_off(tap_index) * piece_channels;
            const Pixel tap = job.taps.at(tap_index);
            Long offset = (block.first_group + output / instance.k) * filter.group_stride +
                          (first_in_group + output % instance.k) * filter.output_stride +
                          input * filter.input_stride;
            WAVETILE_UNROLL
            for (int axis = 0; axis < image_axis; ++axis) {
                offset += tap[axis] * filter.tap_strides[axis];
            }

            const bool exists = output < block.outputs.count && tap_index < job.taps.count;
            const int first = output % Block::reader_outputs / instance.k * instance.k;
            const PieceSource source{
                .data = arch::offset_by(static_cast<const unsigned short*>(filter.data),
                                        offset - first * filter.input_stride),
                .stride = filter.input_stride,
                .first = first,
                .end = exists ? first + stencil.inputs - input : 0};
            auto* destination = reinterpret_cast<unsigned short*>(filters) + index * piece_channels;
            if (job.other.is_vector && exists) {
                arch::start_copy_to_lds(destination, source.data, true);
            } else {
                arch::store<arch::Space::lds>(destination, gather_piece(source));
            }
        }
    }

    WAVETILE_DEVICE static Sums multiply(const HaloJob& job, const Block& block,
                                         const Array<int, blocks_down>& rows, const Byte* lds) {
        // Four matrices are two terms of two blocks of outputs.
        const Byte* filters =
            lds + job.other.start +
            (lane() / 8 % 2 * instance.n + (lane() / 16 * 8 + lane() % 8) % instance.n) *
                widest_access_bytes;
        const int own_group = lane() % 4 * groups_per_piece / 4;
        Array<Sums, groups_per_piece> sums{};
        int term_offset = block.term_offset(min(lane() / 16, job.terms()));
        WAVETILE_NO_UNROLL
        for (int term = 0; term < job.terms(); term += 2) {
            Array<Array<Word, 4>, ceil_div(blocks_across, 2)> weights{};
            WAVETILE_UNROLL
            for (int i = 0; i < weights.size(); ++i) {
                weights[i] = arch::load_matrices(filters + (term * instance.n + 16 * i) *
                                                               widest_access_bytes);
            }
            const Byte* inputs = lds + term_offset;
            term_offset = block.term_offset(min(term + 2 + lane() / 16, job.terms()));
            WAVETILE_UNROLL
            for (int i = 0; i < Block::readers * blocks_down; ++i) {
                const int reader = i / blocks_down, down = i % blocks_down;
                const auto pixels =
                    arch::load_matrices(inputs + rows[down] + block.reader_offset(reader));
                WAVETILE_UNROLL
                for (int group = 0; group < groups_per_piece; ++group) {
                    const Word first = group == own_group ? ~Word{0} : 0;
                    const Word second = term + 1 < job.terms() ? first : 0;
                    multiply_reader(sums[group][down], reader,
                                    {{{pixels[0] & first, pixels[2] & second},
                                      {pixels[1] & first, pixels[3] & second}}},
                                    weights);
                }
            }
        }
        WAVETILE_UNROLL
        for (int i = 0; i < blocks_down * blocks_across * 4; ++i) {
            const auto of_group = [&](int group) -> float& {
                return sums[group][i / 4 / blocks_across][i / 4 % blocks_across][i % 4];
            };
            if (own_group > 0) of_group(0) = of_group(groups_per_piece - 1);
        }
        return sums[0];
    }

    WAVETILE_DEVICE static void multiply_reader(
        auto& sums, int reader, const Array<typename Instruction::Factors, 2>& pixels,
        const auto& weights) {
        constexpr int count = Block::reader_outputs / 8;
        WAVETILE_UNROLL
        for (int i = 0; i < count; ++i) {
            const int across = reader * count + i;
            const Array<Word, 4>& words = weights[across / 2];
            const typename Instruction::Factors factors{
                {words[across % 2 * 2], words[across % 2 * 2 + 1]}};
            Instruction::run(sums[across], pixels, {{factors}});
        }
    }

    WAVETILE_DEVICE static void store(const HaloJob& job, const Extras& extras, const Block& block,
                                      const Sums& sums, const Pixel& corner, int first_row,
                                      Byte* lds) {
        constexpr int pitch = halo_patch_pitch(instance);
        float* patch =
            reinterpret_cast<float*>(lds + job.halo.start) + first_row / wave_rows * 16 * pitch;
        WAVETILE_UNROLL
        for (int down = 0; down < blocks_down; ++down) {
            WAVETILE_UNROLL
            for (int i = 0; i < 2 * blocks_across; ++i) {
                const auto& held = sums[down][i / 2];
                const int first = i % 2 * 2;
                arch::store<arch::Space::lds>(
                    patch + Instruction::sum_row(lane(), first) * pitch + i / 2 * 8 +
                        Instruction::sum_column(lane(), first),
                    bit_cast<Vector<float, 2>>(Array<float, 2>{held[first], held[first + 1]}));
            }
            arch::wave_barrier();
            if (job.output.is_vector) {
                store_rows<output_vector>(job, extras, block, patch, corner, first_row + 16 * down);
            } else {
                store_rows<1>(job, extras, block, patch, corner, first_row + 16 * down);
            }
            arch::wave_barrier();
        }
    }

    template <int width>
    WAVETILE_DEVICE static void store_rows(const HaloJob& job, const Extras& extras,
                                           const Block& block, const float* patch,
                                           const Pixel& corner, int first_row) {
        constexpr int lanes_across = min<int>(instance.n / width, arch::warp_size);
        WAVETILE_NO_UNROLL
        for (int column = lane() % lanes_across * width; column < block.outputs.count;
             column += lanes_across * width) {
            const ColumnWriter<width, pixels_by_channels, Extras> writer(
                job.output, extras, 0, block.outputs.first + column);
            WAVETILE_NO_UNROLL
            for (int row = lane() / lanes_across; row < 16; row += arch::warp_size / lanes_across) {
                Pixel pixel = block.pixel_of(first_row + row);
                WAVETILE_UNROLL
                for (int axis = 0; axis < pixel.size(); ++axis) pixel[axis] += corner[axis];
                writer.write({pixel, job.stencil.output.contains(pixel)}, [&] {
                    return arch::load<arch::Space::lds, width>(
                        patch + row * halo_patch_pitch(instance) + column);
                });
            }
        }
    }
};

}  // namespace wavetile::detail
