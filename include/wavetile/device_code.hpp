// What a kernel's own code may use: lanes, barriers, loads, descriptors and tiles. It has no host
// code, so the source of an online kernel can include it too.
#pragma once

// IWYU pragma: begin_exports
#include "wavetile/arch/fast_math.hpp"
#include "wavetile/tensor/regroup.hpp"
#include "wavetile/tensor/transforms.hpp"
#include "wavetile/tile/lds_tile.hpp"
#include "wavetile/tile/multiply.hpp"
#include "wavetile/tile/rows.hpp"
#include "wavetile/tile/store_sums.hpp"
#include "wavetile/tile/tile_loader.hpp"
// IWYU pragma: end_exports
