// Common mistakes in writing a kernel. check_mistakes.sh says how they are marked.
#include <wavetile/tiles.hpp>

namespace wt = wavetile;

template <wt::Target target>
struct Kernel {
    using Arguments = wt::GlobalMatrix;
#if defined(MISSING_TYPE)  // this target's matrix cores lack this type
    using Instruction = wt::MatrixCoreFor<target, wt::e4m3_fnuz>;
#else
    using Instruction = wt::MatrixCoreFor<target, wt::f16>;
#endif
    static constexpr int threads = Instruction::wave_size;
#if defined(TOO_MUCH_LDS)  // a kernel's lds_bytes must fit in the LDS
    static constexpr int lds_bytes = 300'000;
#else
    static constexpr int lds_bytes = 0;
#endif

    WAVETILE_DEVICE static void run(const Arguments& matrix, wt::Byte* /*lds*/) {
#if defined(UNEVEN_SUMS)  // a wave's tile must be a whole number of matrix instructions
        wt::SumTile<Instruction, 40, 32>::zeros();
#elif defined(UNEVEN_COPY)  // the tile cannot be shared evenly among the lanes that load it
        wt::TileLoader<wt::f16, wt::CopyPlan{12, 32, threads, threads, {}, 8}>(matrix, 0).load(0);
#elif defined(WIDE_VECTOR)  // a lane's vector must be a power of two, and at most 16 bytes
        wt::TileLoader<wt::f16, wt::CopyPlan{32, 32, threads, threads, {}, 16}>(matrix, 0).load(0);
#elif defined(UNEVEN_LOAD)  // a load must be of 1, 2, 4 or 8 bytes, or a multiple of 16
        wt::arch::load<wt::arch::Space::global, 6>(static_cast<const float*>(matrix.data));
#elif defined(BOOL_RESULT)  // a value that is stored as an integer must be an int, a float
        wt::arch::narrow<wt::i8>(true);
#else
        wt::SumTile<Instruction, 32, 32>::zeros();
        wt::TileLoader<wt::f16, wt::CopyPlan{32, 32, threads, threads, {}, 8}>(matrix, 0).load(0);
#endif
    }
};

#if defined(PADDED_MATRIX)  // a kernel's matrix must have one stride for each dimension
constexpr auto view = wt::packed(30, 32) | wt::pad<0>(1, 1);
#else
constexpr auto view = wt::packed(32, 32);
#endif

wt::Status launch() { return wt::launch<Kernel>(wt::global_matrix(nullptr, view), 1); }
