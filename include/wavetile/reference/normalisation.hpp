// The definitions of batch, layer and RMS normalisation and their gradients. They differ only in
// which elements share statistics, and which share a scale and a bias.
#pragma once

#include "wavetile/problem/group_problems.hpp"
#include "wavetile/reference/groups.hpp"

namespace wavetile::reference {

class Normalisation {
public:
    struct Forward {
        Definition y;
        Definition mean;
        Definition inverse_deviation;
        Definition unbiased_variance;
    };
    struct Backward {
        Definition dx;
        Definition dscale;
        Definition dbias;
    };
    /// Found earlier. As for the operations, give one of the last two.
    struct Statistics {
        Elements mean{};
        Elements variance{};
        Elements inverse_deviation{};
    };

    /// Each problem must be valid.
    explicit Normalisation(const BatchNormProblem& problem)
        : shape_(problem.shape),
          output_(problem.output()),
          axes_(problem.axes()),
          parameter_axes_(axes_),
          epsilon_(problem.epsilon) {}
    explicit Normalisation(const LayerNormProblem& problem)
        : shape_(problem.shape),
          output_(problem.output()),
          axes_(problem.axes),
          parameter_axes_(axes_.others(shape_.rank)),
          epsilon_(problem.epsilon),
          is_centred_(problem.kind == NormKind::layer) {}

    Forward forward(const Elements& x, const Elements& scale, const Elements& bias) const {
        const detail::Reader input{x, shape_};
        const Table table(shape_, axes_, [&](const detail::Members& members) {
            return moments_of(members, input);
        });
        const auto statistic = [&](Estimate Moments::* member) {
            return Definition{shape_.reduced(axes_),
                              [table, member](const Position& at) { return table[at].*member; }};
        };
        return {.y = standardised(input, table, scale, bias),
                .mean = statistic(&Moments::mean),
                .inverse_deviation = statistic(&Moments::inverse_deviation),
                .unbiased_variance = statistic(&Moments::unbiased_variance)};
    }

    Definition inference(const Elements& x, const Elements& scale, const Elements& bias,
                         const Statistics& statistics) const {
        return standardised({x, shape_}, table_of(statistics), scale, bias);
    }

    /// If it `is_frozen`, the statistics do not depend on `x`.
    Backward backward(const Elements& x, const Elements& dy, const Elements& scale,
                      const Statistics& statistics, bool is_frozen = false) const {
        const detail::Reader gradient{dy, output_};
        const Table table = table_of(statistics);
        const auto standard = [table, input = detail::Reader{x, shape_}](const Position& at) {
            return (input(at) - table[at].mean.value) * table[at].inverse_deviation.value;
        };
        const auto scaled = [gradient, scale = parameter(scale, 1)](const Position& at) {
            return gradient(at) * scale(at);
        };
        const auto sums = [&](AxisSet axes, const auto& term) {
            return detail::GroupTable<Estimate>(shape_, axes, [&](const detail::Members& members) {
                return detail::sum_of(members, term);
            });
        };
        const auto plain = sums(axes_, scaled);
        const auto weighted =
            sums(axes_, [&](const Position& at) { return scaled(at) * standard(at); });
        const auto count = static_cast<double>(shape_.reduced(axes_.others(shape_.rank)).size());
        const double share = is_frozen ? 0 : 1 / count;
        const double mean_share = is_centred_ ? share : 0;

        const auto dx = [=](const Position& at) {
            const double inverse = table[at].inverse_deviation.value;
            const double through_mean = mean_share * plain[at].value;
            const double through_variance = share * weighted[at].value * standard(at);
            const double size =
                std::abs(scaled(at)) + std::abs(through_mean) + std::abs(through_variance);
            return Estimate{inverse * (scaled(at) - through_mean - through_variance),
                            inverse * (8 * detail::unit * size + mean_share * plain[at].error +
                                       share * weighted[at].error * std::abs(standard(at)))};
        };
        const TensorShape parameters = shape_.reduced(parameter_axes_);
        const auto times_standard = [&](const Position& at) { return gradient(at) * standard(at); };
        return {.dx = {shape_, dx},
                .dscale = detail::tabulated(parameters, sums(parameter_axes_, times_standard)),
                .dbias = detail::tabulated(parameters, sums(parameter_axes_, gradient))};
    }

    /// A running mean or variance after one more batch.
    static Definition running(const Definition& fresh, const Elements& previous, double momentum) {
        return {fresh.shape,
                [fresh, momentum, old = detail::Reader{previous, fresh.shape}](const Position& at) {
                    const Estimate batch = fresh.at(at);
                    const double kept = momentum == 1 ? 0 : (1 - momentum) * old(at);
                    const double added = momentum * batch.value;
                    return Estimate{kept + added,
                                    momentum * batch.error +
                                        2 * detail::unit * (std::abs(kept) + std::abs(added))};
                }};
    }

private:
    struct Moments {
        Estimate mean;
        Estimate inverse_deviation;
        Estimate unbiased_variance;
    };
    using Table = detail::GroupTable<Moments>;

    /// The error allowed in the variance grows with the mean times the deviation. So a kernel fails
    /// if it takes the squared mean from the mean square, whose error grows with the mean's square.
    Moments moments_of(const detail::Members& members, const detail::Reader& x) const {
        const auto count = static_cast<double>(max<Long>(members.size(), 1));
        const double mean = is_centred_ ? detail::sum_of(members, x).value / count : 0;
        double squares = 0;
        double farthest = 0;
        members.for_each([&](const Position& at) {
            const double distance = x(at) - mean;
            squares += distance * distance;
            farthest = max(farthest, std::abs(distance));
        });
        const double variance = squares / count;
        const double rounding = detail::summing_error(members.size());
        const double mean_error = is_centred_ ? rounding * (std::abs(mean) / 2 + farthest) : 0;
        // A lane measures up to 32 elements from the first of them, which may be the farthest.
        const double variance_error = (rounding + 32 * detail::unit) * variance +
                                      mean_error * (std::sqrt(variance) + mean_error);
        const double inverse = 1 / std::sqrt(variance + epsilon_);
        const double unbiasing = count / max(count - 1, 1.0);
        return {.mean = {mean, mean_error},
                .inverse_deviation = {inverse, inverse * (4 * detail::unit +
                                                          variance_error * inverse * inverse / 2)},
                .unbiased_variance = {variance * unbiasing, variance_error * unbiasing}};
    }

    Table table_of(const Statistics& given) const {
        const TensorShape groups = shape_.reduced(axes_);
        const detail::Reader mean{is_centred_ ? given.mean : Elements{}, groups};
        const bool is_variance = given.variance.data != nullptr;
        const detail::Reader spread{is_variance ? given.variance : given.inverse_deviation, groups};
        return {shape_, axes_, [&](const detail::Members& members) {
                    const double value = spread(members.origin);
                    const double inverse = is_variance ? 1 / std::sqrt(value + epsilon_) : value;
                    return Moments{
                        {mean(members.origin)}, {inverse, 4 * detail::unit * inverse}, {}};
                }};
    }

    detail::Reader parameter(const Elements& values, double stand_in) const {
        return {values, shape_.reduced(parameter_axes_), stand_in};
    }

    Definition standardised(const detail::Reader& x, const Table& table, const Elements& scale,
                            const Elements& bias) const {
        return {output_, [x, table, scale = parameter(scale, 1),
                          bias = parameter(bias, 0)](const Position& at) {
                    const Estimate& inverse = table[at].inverse_deviation;
                    const double distance = x(at) - table[at].mean.value;
                    const double scaled = distance * inverse.value * scale(at);
                    const double inherited =
                        table[at].mean.error * inverse.value + std::abs(distance) * inverse.error;
                    return Estimate{scaled + bias(at),
                                    std::abs(scale(at)) * inherited +
                                        4 * detail::unit * (std::abs(scaled) + std::abs(bias(at)))};
                }};
    }

    TensorShape shape_;
    TensorShape output_;
    AxisSet axes_;
    AxisSet parameter_axes_;
    double epsilon_;
    bool is_centred_ = true;
};

}  // namespace wavetile::reference
