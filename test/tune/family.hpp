// Tests one online instance, by its name.
#pragma once

#include "support/inspection.hpp"
#include "support/own_results.hpp"
#include "support/random.hpp"
#include "tune/online_case.hpp"

namespace wavetile::test {

class CheckedOnline : public WithOwnResults {
    const Result<Inspection> checks_on_the_emulator_ = start_inspection();
};

/// An instance, and what it asks of a problem. A 0 leaves that to chance.
struct Family {
    const char* instance;
    ConvDirection direction;
    Long group_inputs = 0;
    Long group_outputs = 0;
    /// The groups are a multiple of this, or with 0 there is one.
    Long groups = 1;
    Long taps = 0;
    Long stride = 0;
    int rank = 2;
    const reference::ElementType* type = &reference::element_type<f16>;
    ChannelOrder order = Nhwc::order;

    bool suits_device() const {
        return std::string_view(instance).starts_with("depthwise") ||
               facts_of(device().target).vendor == Vendor::nvidia;
    }

    ConvProblem<3> draw(Random& random) const {
        const auto channels = [&](Long fixed) {
            return fixed > 0 ? fixed : random.between(1, 5) * random.among<Long>({1, 1, 4, 8});
        };
        ConvProblem<3> problem{
            .batch = random.between(1, 4),
            .groups = max<Long>(groups * random.between(1, group_inputs > 0 ? 11 : 2), 1),
            .input = {1, 1, 1},
            .filter = {1, 1, 1},
            .flip_filter = random.one_in(4)};
        problem.in_channels = problem.groups * channels(group_inputs);
        problem.out_channels = problem.groups * channels(group_outputs);
        for (int axis = 3 - rank; axis < 3; ++axis) {
            problem.filter[axis] = taps > 0 ? taps : random.between(1, rank == 2 ? 4 : 3);
            problem.stride[axis] = stride > 0 ? stride : random.among<Long>({1, 1, 2, 3});
            problem.dilation[axis] = taps > 0 ? 1 : random.among<Long>({1, 1, 2});
            problem.pad_before[axis] = random.between(0, 2);
            problem.pad_after[axis] = random.between(0, 2);
            problem.input[axis] = problem.dilation[axis] * (problem.filter[axis] - 1) +
                                  random.between(1, rank == 2 ? 17 : 5);
        }
        return problem;
    }

    Case bind(const ConvProblem<3>& problem, const Fusion& fusion = {}) const {
        return rank == 2 ? online_convolution<2>(problem, direction, *type, fusion, order)
                         : online_convolution<3>(problem, direction, *type, fusion, order);
    }
};

inline void expect_bias_and_residual(const Family& family, const ConvProblem<3>& problem) {
    const reference::Shape output = family.bind(problem).definition().output;
    const reference::ElementType& type = *family.type;
    GuardedTensor further(output, type, 0, 0);
    further.fill(random_values(type, 7));
    const auto* data = static_cast<const f16*>(further.on_device());
    const Fusion fusion{.epilogue = {.type = "AddBoth",
                                     .source = R"(
struct AddBoth {
    using Inputs = wavetile::Inputs<wavetile::f16, wavetile::f16>;
    WAVETILE_DEVICE float operator()(float sum, float bias, float residual) const {
        return sum + 2 * bias + residual;
    }
};)",
                                     .inputs = {"f16", "f16"}},
                        .inputs = {per_channel(data), like_output(data)},
                        .on_host = [&](double sum, const reference::Coordinates& at) {
                            return reference::Expected{
                                .value = sum + 2 * type.load(further.on_host(), at[1]) +
                                         type.load(further.on_host(), output.offset_of(at)),
                                .error = 1e-6};
                        }};
    EXPECT_TRUE(Trial(family.bind(problem, fusion))
                    .passes_planned({.split = Split::none, .instance = family.instance}));
}

}  // namespace wavetile::test
