// Seeded problems of every kind. Half have the aligned sizes that the fast kernels need, though
// still with tails; the rest are as odd as can be.
#pragma once

#include "op/case.hpp"
#include "support/random.hpp"

namespace wavetile::test {

ConvProblem<3> random_convolution(Random& random, int rank, ChannelOrder order);
GemmProblem random_gemm(Random& random, const GemmOrders& orders);

}  // namespace wavetile::test
