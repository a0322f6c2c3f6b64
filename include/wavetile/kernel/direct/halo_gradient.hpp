// The halo kernel for backward weight. A wave holds `wave_rows` of one reader's (tap, channel)
// pairs by all of its outputs, and adds up 16 pixels a step over all of the block's tiles.
//
// Groups of fewer than 8 channels are multiplied 8 channels at a time, and the products between
// different groups are dropped.
#pragma once

#include "wavetile/kernel/direct/halo_block.hpp"

namespace wavetile::detail {

template <Number Input, GemmInstance instance>
class HaloGradient {
    using Block = HaloBlock<instance>;

public:
    WAVETILE_DEVICE static void run(const HaloJob& job, const auto& /*extras*/, Byte* lds) {
        const Block block(job, lds);
        const int wave = arch::wave_index<arch::warp_size>();
        const Part part{.reader = wave % Block::readers,
                        .first_term = wave / Block::readers * 2 * blocks_down};
        clear_spare_rows(job, lds);
        arch::block_barrier();
        // Four matrices are two terms of two runs of 8 pixels.
        Array<int, blocks_down> terms{};
        WAVETILE_UNROLL
        for (int down = 0; down < blocks_down; ++down) {
            const int term = min(part.first_term + 2 * down + lane() / 8 % 2, job.terms());
            terms[down] = block.term_offset(term) + block.reader_offset(part.reader);
        }

        begin_in_order();
        Sums sums{};
        WAVETILE_NO_UNROLL
        for (int tile = block.share; tile < job.tiles.count; tile += job.schedule.workers) {
            const Pixel corner = job.corner_of(tile);
            block.start_loading(job.halo, job.stencil.input, job.stencil.start_of(corner),
                                block.inputs);
            block.start_loading(job.other, job.stencil.output, corner, block.outputs);
            Block::finish_loading();
            if (part.first_term < job.terms()) multiply(job, block, part.reader, terms, lds, sums);
            arch::block_barrier();
        }
        save(job, block, part, sums);
    }

private:
    using Instruction = arch::MmaSync<Input>;
    using Factors = typename Instruction::Factors;
    static constexpr int blocks_down = instance.wave_rows / 16;
    static constexpr int blocks_across = Block::reader_outputs / 8;
    using Sums = Array<Array<typename Instruction::Sums, blocks_across>, blocks_down>;

    struct Part {
        int reader;
        int first_term;
    };

    WAVETILE_DEVICE static int lane() { return arch::lane_index<arch::warp_size>(); }

    /// Of the output gradient, between the tile's last pixel and the end of its step.
    WAVETILE_DEVICE static void clear_spare_rows(const HaloJob& job, Byte* lds) {
        const int pitch = job.other.pitches[0];
        const int end = round_up(job.tile_pixels.count, 16) * pitch;
        for (int at = job.tile_pixels.count * pitch + arch::thread_index() * widest_access_bytes;
             at < end; at += Block::threads * widest_access_bytes) {
            arch::store<arch::Space::lds>(lds + job.other.start + at,
                                          arch::Piece<widest_access_bytes>{});
        }
    }

    WAVETILE_DEVICE static void multiply(const HaloJob& job, const Block& block, int reader,
                                         const Array<int, blocks_down>& terms, const Byte* lds,
                                         Sums& sums) {
        const int pitch = job.other.pitches[0];
        const Byte* gradients =
            lds + job.other.start + lane() % 16 * pitch +
            (reader * blocks_across + lane() / 16 % blocks_across) * widest_access_bytes;
        const auto offset_of = [&](int row) {
            return block.pixel_of(row % instance.m + lane() / 16 * 8 + lane() % 8)[0];
        };
        int pixel_offset = offset_of(0);
        WAVETILE_NO_UNROLL
        for (int row = 0; row < job.tile_pixels.count; row += 16) {
            Array<Array<Word, 4>, ceil_div(blocks_across, 2)> outputs{};
            WAVETILE_UNROLL
            for (int i = 0; i < outputs.size(); ++i) {
                outputs[i] = arch::load_matrices<true>(gradients + row * pitch +
                                                       2 * i * widest_access_bytes);
            }
            const Byte* pixels = lds + pixel_offset;
            pixel_offset = offset_of(row + 16);
            WAVETILE_UNROLL
            for (int down = 0; down < blocks_down; ++down) {
                const auto inputs = arch::load_matrices<true>(pixels + terms[down]);
                WAVETILE_UNROLL
                for (int across = 0; across < blocks_across; ++across) {
                    const Array<Word, 4>& words = outputs[across / 2];
                    Instruction::run(
                        sums[down][across],
                        {{Factors{{inputs[0], inputs[2]}}, Factors{{inputs[1], inputs[3]}}}},
                        {{Factors{{words[across % 2 * 2], words[across % 2 * 2 + 1]}}}});
                }
            }
        }
    }

    WAVETILE_DEVICE static void save(const HaloJob& job, const Block& block, const Part& part,
                                     const Sums& sums) {
        const Stencil& stencil = job.stencil;
        const int pitch = job.taps.count * stencil.inputs;
        float* slab =
            static_cast<float*>(job.output.partial_sums) +
            (Long{block.share} * stencil.groups * stencil.outputs + block.outputs.first) * pitch;
        WAVETILE_UNROLL
        for (int half = 0; half < 2 * blocks_down; ++half) {
            int tap = part.first_term + half;
            const int input = job.pieces_per_group.split_off(tap) * piece_channels + lane() / 4;
            WAVETILE_UNROLL
            for (int i = 0; i < 2 * blocks_across; ++i) {
                const int column = i / 2 * 8 + Instruction::sum_column(lane(), i % 2);
                const int output = part.reader * Block::reader_outputs + column;
                const int within_group = input - column / instance.k * instance.k;
                if (tap < job.taps.count && is_within(within_group, stencil.inputs) &&
                    output < block.outputs.count) {
                    arch::store<arch::Space::global>(
                        slab + output * pitch + tap * stencil.inputs + within_group,
                        bit_cast<Vector<float, 1>>(sums[half / 2][i / 2][half % 2 * 2 + i % 2]));
                }
            }
        }
    }
};

}  // namespace wavetile::detail
