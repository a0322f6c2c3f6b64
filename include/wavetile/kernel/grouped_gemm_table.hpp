// The arguments of a grouped GEMM's kernels.
#pragma once

#include "wavetile/kernel/arguments.hpp"

namespace wavetile::detail {

struct GroupMatrix {
    const void* data;
    /// The stride of the side that is not contiguous.
    Long leading;
};

struct GroupCompanion {
    const void* data;
    Long origin;
    Long row_stride;
    Long column_stride;
    bool is_vector;
};

/// Far smaller than a job, so that dozens fit in a kernel's arguments.
struct GroupHead {
    GroupMatrix a;
    GroupMatrix b;
    GroupMatrix output;
    int m;
    int n;
    int k;
    int first_block;
    bool stores_vectors;
};

template <int companion_count>
struct Group : GroupHead {
    Array<GroupCompanion, companion_count> companions;
};
template <>
struct Group<0> : GroupHead {};

template <class Extras>
struct GroupTable {
    static constexpr int companion_count = decltype(Extras::companions)::size();
    using Entry = Group<companion_count>;
    static constexpr int capacity =
        (max_argument_bytes - 64 - sizeof(typename Extras::Functor)) / sizeof(Entry);

    /// If not null, the groups are here and not in `entries`.
    Entry* in_memory;
    int count;
    DieOrder die_order;
    typename Extras::Functor functor;
    Array<Entry, capacity> entries;
};

inline constexpr int store_group_table_threads = 64;

}  // namespace wavetile::detail
