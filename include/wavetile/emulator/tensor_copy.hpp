// A model of Hopper's copy engine (TMA): tiled and im2col boxes between global memory and LDS.
#pragma once

#include <cstring>
#include <memory>

#include "wavetile/core/math.hpp"
#include "wavetile/core/tensor_map.hpp"
#include "wavetile/emulator/mbarrier.hpp"

namespace wavetile::detail::emulator {

/// The 128-byte swizzle, which acts on the LDS address itself.
constexpr Word swizzled(Word address) { return address ^ (address >> 7 & 7) << 4; }

/// A `TensorMapLayout`, narrowed to fit a `TensorMap`.
struct EncodedMap {
    const void* base;
    Array<Long, tensor_map_rank> byte_strides;
    Array<Word, tensor_map_rank> last_indices;
    Array<short, tensor_map_rank> box;
    Array<short, tensor_map_rank> steps;
    Array<short, 3> lower_corner;
    Array<short, 3> upper_corner;
    Byte element_bytes;
    Byte rank;
    bool is_im2col;
};
static_assert(sizeof(EncodedMap) <= sizeof(TensorMap));

/// The rules of `cuTensorMapEncodeTiled` and `cuTensorMapEncodeIm2col`.
inline const char* broken_map_rule(const TensorMapLayout& map) {
    if (map.rank < (map.is_im2col ? 3 : 1) || map.rank > tensor_map_rank) {
        return "its rank is out of range";
    }
    if (reinterpret_cast<std::size_t>(map.base) % 16 != 0) {
        return "its base is not aligned to 16 bytes";
    }
    if (map.box[0] * map.element_bytes != box_row_bytes) return "a box's row is not 128 bytes";
    if (map.steps[0] != 1) return "the contiguous dimension has a step";
    if (map.is_im2col && (map.box[1] < 1 || map.box[1] > 1024)) return "a box has too many pixels";
    for (int i = 0; i < map.rank; ++i) {
        if (map.lengths[i] < 1 || map.lengths[i] > Long{1} << 32) return "a length is out of range";
        if (map.steps[i] < 1 || map.steps[i] > 8) return "a step is outside 1 to 8";
        if (!map.is_im2col && (map.box[i] < 1 || map.box[i] > 256)) {
            return "a box's side is outside 1 to 256";
        }
        if (i > 0 &&
            (map.byte_strides[i] % 16 != 0 || !is_within(map.byte_strides[i], Long{1} << 40))) {
            return "a stride is not a multiple of 16 bytes below 2^40";
        }
    }
    for (int i = 0; map.is_im2col && i < map.rank - 2; ++i) {
        const int limit = corner_limit(map.rank);
        if (!is_within(map.lower_corner[i] + limit, 2 * limit) ||
            !is_within(map.upper_corner[i] + limit, 2 * limit)) {
            return "a corner is out of range";
        }
        if (map.lengths[i + 1] + map.upper_corner[i] <= map.lower_corner[i]) {
            return "its corners cross";
        }
    }
    return nullptr;
}

/// Returns null, or the rule that the layout breaks.
inline const char* encode(const TensorMapLayout& layout, TensorMap& map) {
    if (const char* rule = broken_map_rule(layout)) return rule;
    EncodedMap encoded{.base = layout.base,
                       .byte_strides = layout.byte_strides,
                       .last_indices = {},
                       .box = {},
                       .steps = {},
                       .lower_corner = {},
                       .upper_corner = {},
                       .element_bytes = static_cast<Byte>(layout.element_bytes),
                       .rank = static_cast<Byte>(layout.rank),
                       .is_im2col = layout.is_im2col};
    for (int i = 0; i < layout.rank; ++i) {
        encoded.last_indices[i] = static_cast<Word>(layout.lengths[i] - 1);
        encoded.box[i] = static_cast<short>(layout.box[i]);
        encoded.steps[i] = static_cast<short>(layout.steps[i]);
    }
    for (int i = 0; i < 3; ++i) {
        encoded.lower_corner[i] = static_cast<short>(layout.lower_corner[i]);
        encoded.upper_corner[i] = static_cast<short>(layout.upper_corner[i]);
    }
    std::memcpy(&map, &encoded, sizeof(encoded));
    return nullptr;
}

/// The operands of one copy instruction.
struct BoxRequest {
    const TensorMap* map;
    int rank;
    bool is_im2col;
    Array<int, tensor_map_rank> start{};
    Array<int, 3> offsets{};
    CallSite site;
};

/// One box, checked when the instruction is issued and moved later.
class Box {
public:
    Box(const BoxRequest& request, const void* lds_pointer) : request_(request) {
        running_lane->site = request.site;
        std::memcpy(&map_, request.map, sizeof(map_));
        if (machine().launch().target != Target::sm_90a) machine().fault("this target lacks TMA");
        if (map_.rank != request.rank || map_.is_im2col != request.is_im2col) {
            machine().fault("a TMA instruction's rank or mode is not its tensor map's");
        }
        if (Long{request.start[0]} * map_.element_bytes % 16 != 0) {
            machine().fault("a TMA box starts at element %d, which is not aligned to 16 bytes",
                            request.start[0]);
        }
        for (int i = 1; i < (map_.is_im2col ? 2 : map_.rank); ++i) {
            rows_ *= map_.is_im2col ? map_.box[i] : ceil_div<int>(map_.box[i], map_.steps[i]);
        }
        for (int i = 1; map_.is_im2col && i < map_.rank - 1; ++i) {
            if (request.start[i] < map_.lower_corner[i - 1] || request.start[i] > last_base(i) ||
                !is_within(request.offsets[i - 1], 2 * corner_limit(map_.rank))) {
                machine().fault("an im2col copy's start or offset is out of range in dimension %d",
                                i);
            }
        }
        address_ = lds_address(lds_pointer, bytes());
        check_alignment(lds_pointer, box_row_bytes, "a TMA box's row");
    }

    int bytes() const { return rows_ * box_row_bytes; }

    /// Calls `move(lds, global, bytes)` on each 16-byte piece. Only `bytes` of it are in the
    /// tensor.
    template <class Move>
    void for_each_piece(Byte* block_lds, Move move) const {
        Array<Long, tensor_map_rank> at{};
        for (int i = 0; i < map_.rank; ++i) at[i] = request_.start[i];
        for (int row = 0; row < rows_; ++row, advance(at)) {
            Long offset = 0;
            bool is_inside = true;
            for (int i = 1; i < map_.rank; ++i) {
                const bool is_spatial = map_.is_im2col && i < map_.rank - 1;
                const Long index = at[i] + (is_spatial ? request_.offsets[i - 1] : 0);
                is_inside = is_inside && index >= 0 && index <= map_.last_indices[i];
                if (is_inside) offset += index * map_.byte_strides[i];
            }
            const Long row_bytes = (Long{map_.last_indices[0]} + 1) * map_.element_bytes;
            for (int piece = 0; piece < box_row_bytes; piece += 16) {
                const Long first = at[0] * map_.element_bytes + piece;
                const Long count = is_inside && first >= 0 ? min<Long>(row_bytes - first, 16) : 0;
                Byte* global = static_cast<Byte*>(const_cast<void*>(map_.base));
                move(block_lds + swizzled(address_ + row * box_row_bytes + piece),
                     count > 0 ? global + offset + first : global, max<Long>(count, 0));
            }
        }
    }

private:
    Long last_base(int dimension) const {
        return Long{map_.last_indices[dimension]} + map_.upper_corner[dimension - 1];
    }

    /// To the next row of the box, carrying into outer dimensions.
    void advance(Array<Long, tensor_map_rank>& at) const {
        for (int i = 1; i < map_.rank; ++i) {
            at[i] += map_.steps[i];
            if (!map_.is_im2col) {
                if (at[i] < request_.start[i] + map_.box[i]) return;
                at[i] = request_.start[i];
            } else {
                if (i == map_.rank - 1 || at[i] <= last_base(i)) return;
                at[i] = map_.lower_corner[i - 1];
            }
        }
    }

    BoxRequest request_;
    EncodedMap map_{};
    int rows_ = 1;
    Word address_ = 0;
};

/// Loads a box into each block of the cluster whose bit is in `ranks`.
inline void load_box(const BoxRequest& request, void* destination, void* barrier, Word ranks) {
    struct Load final : Pending {
        Load(const Box& box, Byte* lds, void* barrier) : box(box), lds(lds), barrier(barrier) {}
        void finish() override {
            box.for_each_piece(lds, [](Byte* to, const Byte* from, Long bytes) {
                std::memset(to, 0, 16);
                std::memcpy(to, from, bytes);
            });
            if (owner.observer() != nullptr) owner.observer()->land_box(barrier);
            update_mbarrier(owner, barrier, 0, -box.bytes());
        }
        Box box;
        Byte* lds;
        void* barrier;
        Machine& owner = machine();
    };
    const Box box(request, destination);
    for (int rank = 0; ranks >> rank != 0; ++rank) {
        if ((ranks >> rank & 1) == 0) continue;
        Byte* target_barrier = in_block_of_rank(barrier, sizeof(MbarrierState), rank);
        check_mbarrier(target_barrier);
        // The old content may be gone from now on, and the new may not be there until the wait.
        std::memset(in_block_of_rank(destination, box.bytes(), rank), unwritten_lds, box.bytes());
        machine().start_copy(
            std::make_unique<Load>(box, machine().block_of_rank(rank).lds, target_barrier));
    }
    if (Observer* observer = running_lane->observer) observer->start_box_load(box, barrier, ranks);
}

/// LDS is read as late as it may be: when the lane waits for the store.
inline void store_box(const BoxRequest& request, const void* source) {
    struct Store final : Pending {
        explicit Store(const Box& box) : box(box) {}
        void finish() override {
            box.for_each_piece(
                running_lane->block->lds,
                [](const Byte* from, Byte* to, Long bytes) { std::memcpy(to, from, bytes); });
        }
        Box box;
    };
    const Box box(request, source);
    for (const int coordinate : request.start) {
        if (coordinate < 0) {
            machine().fault("a TMA store has the negative coordinate %d", coordinate);
        }
    }
    if (Observer* observer = running_lane->observer) observer->start_box_store(box);
    running_lane->stores.add(std::make_unique<Store>(box), request.site);
}

}  // namespace wavetile::detail::emulator
