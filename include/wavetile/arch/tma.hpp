// Hopper's copy engine (TMA), and `stmatrix`, which lays sums out for it.
#pragma once

#include "wavetile/arch/hopper_sync.hpp"
#include "wavetile/core/tensor_map.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/emulator/tensor_copy.hpp"
#endif

namespace wavetile::detail::arch {

#if defined(WAVETILE_BACKEND_EMULATOR)

inline emulator::BoxRequest box_request(const TensorMap& map, BoxMode mode,
                                        const BoxCoordinates& at, CallSite caller) {
    emulator::BoxRequest request{
        .map = &map, .rank = rank_of(mode), .is_im2col = is_im2col(mode), .site = caller};
    for (int i = 0; i < request.rank; ++i) request.start[i] = at[i];
    for (int i = 0; i < 3; ++i) request.offsets[i] = im2col_offset(at, i);
    return request;
}

inline void prefetch(const TensorMap& /*map*/) {}

template <int receivers>
void load_box(void* destination, const TensorMap& map, BoxMode mode, const BoxCoordinates& at,
              Mbarrier* barrier, int first_receiver = 0, CallSite caller = {}) {
    emulator::load_box(
        box_request(map, mode, at, caller), destination, barrier,
        receivers == 1 ? 1U << emulator::own_rank() : ((1U << receivers) - 1) << first_receiver);
}

inline void store_box(const void* source, const TensorMap& map, BoxMode mode,
                      const BoxCoordinates& at, CallSite caller = {}) {
    emulator::store_box(box_request(map, mode, at, caller), source);
    emulator::running_lane->stores.commit();
}

template <int newest>
void wait_until_stores_have_read() {
    emulator::wait_for(emulator::Unit::tma_store, emulator::running_lane->stores, newest);
}

inline void store_matrices(void* row, const Array<Word, 4>& pairs, CallSite caller = {}) {
    emulator::store_matrices(row, pairs.begin(), caller);
}

#elif defined(WAVETILE_BACKEND_CUDA)

WAVETILE_DEVICE void prefetch(const TensorMap& map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Starts to copy a box into LDS: this block's, or the same place in each of `receivers` blocks of
/// the cluster, from rank `first_receiver` on. Each receiver's `barrier` is told of the bytes.
template <int receivers>
WAVETILE_DEVICE void load_box(void* destination, const TensorMap& map, BoxMode mode,
                              const BoxCoordinates& at, Mbarrier* barrier, int first_receiver = 0) {
    const auto receiver_mask =
        static_cast<unsigned short>(((1 << receivers) - 1) << first_receiver);
    const auto offset = [&](int i) { return static_cast<unsigned short>(im2col_offset(at, i)); };
#define WAVETILE_LOAD_BOX_TO(rank, kind, coordinates, offsets, multicast, mask)            \
    asm volatile("cp.async.bulk.tensor." rank ".shared::cluster.global" kind               \
                 ".mbarrier::complete_tx::bytes" multicast " [%0], [%1, {" coordinates     \
                 "}], [%2]" offsets mask ";" ::"r"(lds_address(destination)),              \
                 "l"(&map), "r"(lds_address(barrier)), "r"(at[0]), "r"(at[1]), "r"(at[2]), \
                 "r"(at[3]), "r"(at[4]), "h"(offset(0)), "h"(offset(1)), "h"(offset(2)),   \
                 "h"(receiver_mask)                                                        \
                 : "memory")
#define WAVETILE_LOAD_BOX(...)                                             \
    if constexpr (receivers == 1) {                                        \
        WAVETILE_LOAD_BOX_TO(__VA_ARGS__, "", "");                         \
    } else {                                                               \
        WAVETILE_LOAD_BOX_TO(__VA_ARGS__, ".multicast::cluster", ", %11"); \
    }
    if (mode == BoxMode::tiled_3d) {
        WAVETILE_LOAD_BOX("3d", "", "%3, %4, %5", "")
    } else if (mode == BoxMode::im2col_4d) {
        WAVETILE_LOAD_BOX("4d", ".im2col", "%3, %4, %5, %6", ", {%8, %9}")
    } else if (mode == BoxMode::tiled_5d) {
        WAVETILE_LOAD_BOX("5d", "", "%3, %4, %5, %6, %7", "")
    } else {
        WAVETILE_LOAD_BOX("5d", ".im2col", "%3, %4, %5, %6, %7", ", {%8, %9, %10}")
    }
#undef WAVETILE_LOAD_BOX
#undef WAVETILE_LOAD_BOX_TO
}

/// Starts to copy a tiled box out of LDS. What falls outside the tensor is dropped.
WAVETILE_DEVICE void store_box(const void* source, const TensorMap& map, BoxMode mode,
                               const BoxCoordinates& at) {
#define WAVETILE_STORE_BOX(rank, coordinates)                                                     \
    asm volatile("cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%1, {" coordinates \
                 "}], [%0]; cp.async.bulk.commit_group;" ::"r"(lds_address(source)),              \
                 "l"(&map), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4])            \
                 : "memory")
    if (mode == BoxMode::tiled_3d) {
        WAVETILE_STORE_BOX("3d", "%2, %3, %4");
    } else {
        WAVETILE_STORE_BOX("5d", "%2, %3, %4, %5, %6");
    }
#undef WAVETILE_STORE_BOX
}

/// Waits until all but this lane's `newest` stores are done with their LDS.
template <int newest>
WAVETILE_DEVICE void wait_until_stores_have_read() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(newest) : "memory");
}

/// The warp stores four 8x8 matrices of 16-bit elements, held as `mma` sums are. Lane `l` says
/// where row `l % 8` of matrix `l / 8` goes.
WAVETILE_DEVICE void store_matrices(void* row, const Array<Word, 4>& pairs) {
    asm volatile(
        "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(lds_address(row)),
        "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
        : "memory");
}

#endif

}  // namespace wavetile::detail::arch
