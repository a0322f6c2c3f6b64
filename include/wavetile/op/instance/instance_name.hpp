// An instance's name. Stored tuning results hold these names, so they must never change.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wavetile/op/instance/kernel_record.hpp"

namespace wavetile::detail {

/// As in `MainLoop`'s order.
inline constexpr Array<const char*, 6> main_loop_names{"automatic", "staged", "tma",
                                                       "gather",    "halo",   "depthwise"};

/// Such as "staged_mfma_f16_128x256x32_w2x2_k8k8n4". The last part gives, for A, B and D in turn,
/// the side that is contiguous and how many elements move at once; "_far" marks 64-bit addressing.
/// A direct kernel's name has its own fields of the `Tiling` in their place.
WAVETILE_NOINLINE inline std::string name_of(const KernelRecord& kernel) {
    const GemmInstance& instance = kernel.instance;
    std::string name = main_loop_names[static_cast<int>(instance.main_loop)];
    const auto append = [&](const char* text, int number = 0) {
        name += text;
        if (number > 0) name += std::to_string(number);
    };
    for (const char* part : {"_", kernel.multiply, "_", kernel.input.name}) append(part);
    if (std::string_view(kernel.output.name) != kernel.input.name) {
        for (const char* part : {"_to_", kernel.output.name}) append(part);
    }
    append("_", instance.m);
    append("x", instance.n);
    append("x", instance.k);
    if (instance.main_loop == MainLoop::depthwise) {
        append("_t", instance.taps_down);
        append("x", instance.taps_across);
        append("_u", instance.stride);
        return name;
    }
    if (instance.main_loop == MainLoop::halo) {
        append("_w", instance.waves_m);
        append("_b", instance.blocks_per_unit);
        if (instance.is_filter_gradient) append("_r", instance.wave_rows);
        return name;
    }
    if (instance.main_loop == MainLoop::staged) {
        append("_w", instance.waves_m);
        append("x", instance.waves_n);
        if (instance.stages > 1) append("_s", instance.stages);
    } else {
        append("_s", instance.stages);
        if (instance.cluster > 1) append("_c", instance.cluster);
        if (instance.depth_parts > 1) append("_d", instance.depth_parts);
    }
    const bool has_vectors = instance.main_loop != MainLoop::tma;
    append(instance.a.order == MatrixOrder::row_major ? "_k" : "_m",
           has_vectors ? instance.a.vector : 0);
    append(instance.b.order == MatrixOrder::row_major ? "k" : "n",
           has_vectors ? instance.b.vector : 0);
    append(instance.output.order == MatrixOrder::row_major ? "n" : "m",
           has_vectors ? instance.output.vector : 0);
    if (instance.a.is_far) append("_far");
    if (kernel.repacks_output) append("_packed");
    return name;
}

/// A template only so that a file which does not ask does not instantiate the vector.
template <class Names = std::vector<std::string>>
Names names_of(const KernelList& kernels) {
    Names names;
    names.reserve(kernels.count);
    for (const KernelRecord& kernel : kernels) names.push_back(name_of(kernel));
    return names;
}

}  // namespace wavetile::detail
