// An instance as a list of integers, by which a kernel's type is named.
//
// nvcc registers a kernel under a type that it spells out afresh for the host compiler. If that
// type has a struct among its template arguments, g++ can take the two spellings for different
// types, and the kernel is then not found at run time.
#pragma once

#include "wavetile/kernel/instance.hpp"

namespace wavetile::detail {

/// As `visit_fields` goes through them: eight, three forms of seven, and eight more.
inline constexpr int instance_field_count = 8 + 3 * 7 + 8;
using InstanceFields = Array<int, instance_field_count>;

WAVETILE_HOST_DEVICE constexpr void visit_fields(GemmInstance& instance, auto visit) {
    const auto visit_form = [&](AccessForm& form) {
        visit(form.order, form.vector, form.is_far, form.shape.batch_axes, form.shape.row_axes,
              form.shape.column_axes, form.shape.bounds);
    };
    visit(instance.main_loop, instance.m, instance.n, instance.k, instance.waves_m,
          instance.waves_n, instance.stages, instance.cluster);
    visit_form(instance.a);
    visit_form(instance.b);
    visit_form(instance.output);
    visit(instance.reads_ahead, instance.blocks_per_unit, instance.depth_parts,
          instance.is_filter_gradient, instance.wave_rows, instance.taps_down, instance.taps_across,
          instance.stride);
}
static_assert(sizeof(GemmInstance) == sizeof(InstanceFields), "visit_fields must name every field");

WAVETILE_HOST_DEVICE constexpr InstanceFields fields_of(GemmInstance instance) {
    InstanceFields fields{};
    int next = 0;
    visit_fields(instance,
                 [&](auto&... field) { ((fields[next++] = static_cast<int>(field)), ...); });
    return fields;
}

WAVETILE_HOST_DEVICE constexpr GemmInstance instance_of(const InstanceFields& fields) {
    GemmInstance instance;
    int next = 0;
    visit_fields(instance, [&]<class... Fields>(Fields&... field) {
        ((field = static_cast<Fields>(fields[next++])), ...);
    });
    return instance;
}

}  // namespace wavetile::detail
