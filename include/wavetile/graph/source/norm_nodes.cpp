// Turns the nodes of batch norm, layer norm and RMS norm into operations.
#include "wavetile/graph/source/node_writers.hpp"

namespace wavetile::graph::detail {

namespace {

/// For a backward norm that has neither saved statistics nor an epsilon.
constexpr double default_epsilon = 1e-5;

struct NormStatistics {
    ValueId mean;
    ValueId inverse_deviation;
};

TensorShape per_channel_of(const TensorShape& x) { return x.reduced(AxisSet{1}.others(x.rank)); }

/// Finds the statistics, and gives the unbiased variance.
ValueId batch_statistics(ProgramBuilder& program, ValueId x, const NormStatistics& found) {
    const TensorShape channels = per_channel_of(program.shape(x));
    const ValueId variance = program.temporary(DataType::FLOAT, channels);
    program.emit(
        {.kind = OperationKind::moments, .inputs = {x}, .outputs = {found.mean, variance}});
    const auto count =
        static_cast<double>(program.shape(x).size()) / static_cast<double>(channels.size());
    program.formula("arch::reciprocal_root(a * b + c)",
                    {variance, program.constant((count - 1) / count),
                     program.or_constant("epsilon", default_epsilon)},
                    found.inverse_deviation);
    return variance;
}

/// A statistic stays in FLOAT for the node's own use, whatever type the caller wants it in.
ValueId own_statistic(ProgramBuilder& program, Slot slot, const TensorShape& form) {
    const ValueId given = program.id(slot);
    return program.suits(given, DataType::FLOAT, form) ? given
                                                       : program.temporary(DataType::FLOAT, form);
}

/// Converts a statistic to the caller's tensor, unless it is that tensor already.
void hand_over(ProgramBuilder& program, ValueId statistic, Slot slot) {
    if (program.id(slot) != no_value && program.id(slot) != statistic) {
        program.formula("a", {statistic}, program.id(slot));
    }
}

/// Finds the statistics in passes of their own. The norms' kernels take no epsilon that is on the
/// device, and the backward ones need saved statistics.
NormStatistics layer_statistics(ProgramBuilder& program, bool is_centred) {
    const ValueId x = program.id("x");
    const TensorShape groups = program.shape(x).reduced(normalised_axes(program.node()));
    const NormStatistics found{
        is_centred ? program.temporary(DataType::FLOAT, groups) : program.constant(0),
        program.temporary(DataType::FLOAT, groups)};
    if (is_centred) program.reduce(Reduction::mean, x, found.mean);
    const ValueId squares = program.temporary(DataType::FLOAT, program.shape(x).repacked());
    program.formula("(a - b) * (a - b)", {x, found.mean}, squares);
    const ValueId variance = program.temporary(DataType::FLOAT, groups);
    program.reduce(Reduction::mean, squares, variance);
    program.formula("arch::reciprocal_root(a + b)",
                    {variance, program.or_constant("epsilon", default_epsilon)},
                    found.inverse_deviation);
    return found;
}

}  // namespace

void standardise(ProgramBuilder& program, ValueId mean, ValueId inverse_deviation) {
    program.formula("(a - b) * (c * d) + e",
                    {program.id("x"), mean, inverse_deviation, program.id("scale"),
                     program.or_constant("bias", 0)},
                    program.id("y"));
}

/// The kernel finds only the statistics. As a formula, the rest fuses with what follows it.
void write_batch_norm_training(ProgramBuilder& program) {
    const ValueId x = program.read_whole(program.id("x"), program.layer_type({program.id("x")}));
    const TensorShape channels = per_channel_of(program.shape(x));
    const NormStatistics found{own_statistic(program, "mean", channels),
                               own_statistic(program, "inv_variance", channels)};
    const ValueId variance = batch_statistics(program, x, found);
    hand_over(program, found.mean, "mean");
    hand_over(program, found.inverse_deviation, "inv_variance");
    if (program.id("next_running_mean") != no_value) {
        // A momentum of 1 starts an average, whose memory may hold anything until then.
        const std::string blend = "c == 1 ? b : (1 - c) * a + c * b";
        program.formula(blend,
                        {program.id("prev_running_mean"), found.mean, program.id("momentum")},
                        program.id("next_running_mean"));
        program.formula(blend,
                        {program.id("prev_running_variance"), variance, program.id("momentum")},
                        program.id("next_running_variance"));
    }
    standardise(program, found.mean, found.inverse_deviation);
}

void write_batch_norm_backward(ProgramBuilder& program) {
    const DataType common =
        program.layer_type({program.id("x"), program.id("dy"), program.id("dx")});
    const ValueId x = program.read_whole(program.id("x"), common);
    const TensorShape channels = per_channel_of(program.shape(x));
    const NormStatistics saved{program.or_temporary("mean", channels),
                               program.or_temporary("inv_variance", channels)};
    if (program.id("mean") == no_value) batch_statistics(program, x, saved);
    const auto read = [&](ValueId value) {
        return program.read_as(value, DataType::FLOAT, channels);
    };
    const auto write = [&](Slot slot) {
        return program.write_as(program.id(slot), DataType::FLOAT, channels);
    };
    program.emit(
        {.kind = OperationKind::batch_norm_backward,
         .inputs = {x, program.read_whole(program.id("dy"), common), read(program.id("scale")),
                    read(saved.mean), read(saved.inverse_deviation)},
         .outputs = {program.write_as(program.id("dx"), common, program.shape(x)), write("dscale"),
                     write("dbias")}});
}

void write_layer_norm(ProgramBuilder& program, Slot inverse_slot) {
    if (!program.is_scalar(program.id("epsilon"))) {
        const NormStatistics found =
            layer_statistics(program, program.node().kind == NodeKind::Layernorm);
        hand_over(program, found.mean, "mean");
        hand_over(program, found.inverse_deviation, inverse_slot);
        standardise(program, found.mean, found.inverse_deviation);
        return;
    }
    const DataType common = program.layer_type({program.id("x"), program.id("y")});
    const ValueId x = program.read_whole(program.id("x"), common);
    const DataType parameter = program.layer_type({x, program.id("scale"), program.id("bias")});
    const AxisSet axes = normalised_axes(program.node());
    const TensorShape parameters = program.shape(x).reduced(axes.others(program.shape(x).rank));
    const auto write = [&](Slot slot) {
        return program.write_as(program.id(slot), DataType::FLOAT, program.shape(x).reduced(axes));
    };
    program.emit({.kind = OperationKind::layer_norm,
                  .inputs = {x, program.read_as(program.id("scale"), parameter, parameters),
                             program.read_as(program.id("bias"), parameter, parameters),
                             program.id("epsilon")},
                  .outputs = {program.write_as(program.id("y"), common), write("mean"),
                              write(inverse_slot)}});
}

void write_layer_norm_backward(ProgramBuilder& program, Slot inverse_slot) {
    NormStatistics saved{program.id("mean"), program.id(inverse_slot)};
    if (saved.inverse_deviation == no_value) saved = layer_statistics(program, /*is_centred=*/true);
    const DataType common =
        program.layer_type({program.id("x"), program.id("dy"), program.id("dx")});
    const ValueId x = program.read_whole(program.id("x"), common);
    const DataType parameter =
        program.layer_type({x, program.id("scale"), program.id("dscale"), program.id("dbias")});
    const AxisSet axes = normalised_axes(program.node());
    const TensorShape parameters = program.shape(x).reduced(axes.others(program.shape(x).rank));
    const auto read = [&](ValueId value) {
        return program.read_as(value, DataType::FLOAT, program.shape(x).reduced(axes));
    };
    program.emit({.kind = OperationKind::layer_norm_backward,
                  .inputs = {x, program.read_whole(program.id("dy"), common),
                             program.read_as(program.id("scale"), parameter, parameters),
                             read(saved.mean), read(saved.inverse_deviation)},
                  .outputs = {program.write_as(program.id("dx"), common, program.shape(x)),
                              program.write_as(program.id("dscale"), parameter, parameters),
                              program.write_as(program.id("dbias"), parameter, parameters)}});
}

}  // namespace wavetile::graph::detail
