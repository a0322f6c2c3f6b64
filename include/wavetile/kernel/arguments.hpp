// The GEMM kernels' arguments: a job, which is the same plain struct for every instance of a main
// loop, followed by the extras that depend on the user's types.
#pragma once

#include "wavetile/kernel/epilogue/epilogue.hpp"
#include "wavetile/kernel/instance.hpp"
#include "wavetile/kernel/schedule.hpp"
#include "wavetile/tile/box_map.hpp"
#include "wavetile/tile/global_matrix.hpp"

namespace wavetile::detail {

/// The columns of the map are the side along which stores are contiguous, so for a column-major
/// instance it is the transposed output. Its rows are called lines, to keep the two apart.
struct Output {
    void* data;
    MatrixMap map;
    /// Whether `output_vector` adjacent elements can be stored at once.
    bool is_vector;
    /// The slots of a split reduction, each a whole tile of sums, line after line.
    void* partial_sums;
};

/// A further input of the epilogue, or one coordinate of `Where`. It has the output's axes.
struct Companion {
    /// Null for an input that is absent: it reads as zero.
    const void* data;
    Long origin;
    /// Indexed by `Side`.
    Array<Strides, 3> strides;
    bool is_vector;
};

/// For the main loops whose lanes do the loading.
struct alignas(16) LoadingJob {
    GlobalMatrix a;
    GlobalMatrix b;
    Output output;
    Schedule schedule;
};

/// The order in which a reduction's steps are taken: the first of every run, then the second of
/// every run, and so on. Runs often overlap in memory, as a convolution's taps do, and what they
/// share is then read again while it is still in the cache.
struct StepOrder {
    FastDivisor runs;
    int steps_per_run;

    WAVETILE_HOST_DEVICE constexpr int operator()(int turn) const {
        const int run = runs.split_off(turn);
        return run * steps_per_run + turn;
    }
};

/// How an input of the epilogue reaches a kernel that stores boxes.
enum class BoxInput {
    absent,
    /// The same in every row, and contiguous.
    per_column,
    /// The same in every column.
    per_row,
    /// Laid out like the output. It comes through the ring, after the reduction's steps.
    boxed,
};

/// The asynchronous kernel's fast way out, for 16-bit results.
struct BoxOutput {
    enum class Carrier { none, tma, lanes };

    /// For `Carrier::tma`.
    BoxMap map;
    /// For the one `BoxInput::boxed`: the same map, but with boxes as tall as the tile.
    TensorMap input_map;
    Carrier carrier;
    /// Whether a box's coordinates are simply its column, row and batch, as they usually are.
    bool is_plain;
    /// For boxes that go by lanes: the elements that a lane stores at once.
    int vector;
    bool has_boxed_input;
    Array<BoxInput, max_epilogue_inputs> inputs;
};

struct TmaJob {
    BoxMap a;
    BoxMap b;
    BoxOutput boxes;
    StepOrder step_order;
    Output output;
    Schedule schedule;
};

inline constexpr int add_parts_threads = 256;

/// A vector of sums for each lane.
WAVETILE_HOST_DEVICE constexpr int add_parts_lds_bytes(int sum_bytes) {
    return add_parts_threads * output_vector * sum_bytes;
}

struct alignas(16) AddPartsJob {
    Output output;
    Schedule schedule;
    FastDivisor blocks_per_tile{};
    FastDivisor vectors_per_line{};
    /// If they are fewer than the threads, several lanes share out each vector's slots.
    FastDivisor vectors_per_block{};
    /// Lanes that share slots take all of theirs at once.
    int lines_per_lane = 0;
    int tile_lines;
    int tile_columns;
    bool is_transposed;
};

/// `AView` and the others are `Affine`, or a descriptor that does not fold.
template <class FunctorType, class SumType, class OutputType, class AViewType = Affine,
          class BViewType = Affine, class OutputViewType = Affine>
struct Extras {
    using Functor = FunctorType;
    using Sum = SumType;
    using Element = OutputType;
    using AView = AViewType;
    using BView = BViewType;
    using OutputView = OutputViewType;
    using Inputs = typename EpilogueTraits<Functor, Sum, Element>::Inputs;
    static constexpr bool wants_where = EpilogueTraits<Functor, Sum, Element>::wants_where;

    /// First, where the host finds them without knowing the rest: the inputs, then any coordinates.
    Array<Companion, Inputs::count + (wants_where ? where_coordinates : 0)> companions;
    Functor functor;
    AView a_view{};
    BView b_view{};
    OutputView output_view{};
};

/// HIP's limit, and CUDA's until lately.
inline constexpr int max_argument_bytes = 4096;

template <class Job, class ExtrasType>
struct GemmArguments {
    static_assert(alignof(ExtrasType) <= 16 &&
                      sizeof(Job) + sizeof(ExtrasType) <= max_argument_bytes,
                  "the epilogue and the views are too large for a kernel's 4 KiB of arguments");
    Job job;
    ExtrasType extras;
};

}  // namespace wavetile::detail
