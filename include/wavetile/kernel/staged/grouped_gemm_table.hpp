// The arguments of a grouped GEMM's kernels.
#pragma once

#include "wavetile/kernel/arguments.hpp"

namespace wavetile::detail {

struct GemmGroupMatrix {
    const void* data;
    /// The stride of the side that is not contiguous.
    Long leading;
};

struct GemmGroupCompanion {
    const void* data;
    Long origin;
    Long row_stride;
    Long column_stride;
    bool is_vector;
};

/// Far smaller than a job, so that dozens fit in a kernel's arguments.
struct GemmGroupHead {
    GemmGroupMatrix a;
    GemmGroupMatrix b;
    GemmGroupMatrix output;
    int m;
    int n;
    int k;
    int first_block;
    bool stores_vectors;
};

template <int companion_count>
struct GemmGroup : GemmGroupHead {
    Array<GemmGroupCompanion, companion_count> companions;
};
template <>
struct GemmGroup<0> : GemmGroupHead {};

template <class Extras>
struct GemmGroupTable {
    static constexpr int companion_count = decltype(Extras::companions)::size();
    using Entry = GemmGroup<companion_count>;
    static constexpr int capacity =
        (max_argument_bytes - 64 - sizeof(typename Extras::Functor)) / sizeof(Entry);

    /// If not null, the groups are here and not in `entries`.
    Entry* in_memory;
    int count;
    DieOrder die_order;
    typename Extras::Functor functor;
    Array<Entry, capacity> entries;
};

inline constexpr int store_gemm_groups_threads = 64;

}  // namespace wavetile::detail
