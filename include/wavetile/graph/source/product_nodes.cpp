// Turns convolution and matmul nodes into operations.
#include "wavetile/graph/source/node_writers.hpp"
#include "wavetile/graph/source/product_forms.hpp"

namespace wavetile::graph::detail {

namespace {

TensorShape row_major(TensorShape shape) {
    shape.strides = {};
    return shape.repacked();
}

/// Both operands get the narrowest type that holds them.
DataType product_type(const ProgramBuilder& program, ValueId first, ValueId second) {
    if (needs_double(program.type(first)) || needs_double(program.type(second))) {
        return DataType::DOUBLE;
    }
    return program.type(first) == program.type(second) && !is_stored_as_int8(program.type(first))
               ? program.type(first)
               : DataType::FLOAT;
}

DataType result_type(const ProgramBuilder& program, ValueId result) {
    return is_stored_as_int8(program.type(result)) ? DataType::FLOAT : program.type(result);
}

/// The operand with the output's batch. A batch dim that divides the output's repeats each of
/// its matrices in turn.
ValueId with_whole_batch(ProgramBuilder& program, ValueId operand, const TensorShape& output) {
    const TensorShape own = program.shape(operand);
    TensorShape whole = output;
    for (int back = 1; back <= 2; ++back) {
        whole.lengths[whole.rank - back] = own.lengths[own.rank - back];
    }
    whole = row_major(whole);
    Array<TensorShape, 2> views{};
    const auto append = [&](Long length, Long from, Long to) {
        if (length == 1) return;
        if (views[0].rank == max_tensor_rank) {
            fail(ErrorCode::GRAPH_NOT_SUPPORTED, "too many of its batch dims divide the others");
        }
        for (int i = 0; i < 2; ++i) {
            views[i].lengths[views[i].rank] = length;
            views[i].strides[views[i].rank++] = i == 0 ? from : to;
        }
    };
    for (int axis = 0; axis < whole.rank; ++axis) {
        const int own_axis = axis - (whole.rank - own.rank);
        const Long length = own_axis < 0 ? 1 : own.lengths[own_axis];
        const Long repeats = whole.lengths[axis] / length;
        append(length, own.broadcast_stride(axis, whole.rank), whole.strides[axis] * repeats);
        append(repeats, 0, whole.strides[axis]);
    }
    const ValueId copy = program.temporary(program.type(operand), whole);
    program.emit(
        {.kind = OperationKind::repeat, .inputs = {operand}, .outputs = {copy}, .views = views});
    return copy;
}

ValueId matmul_operand(ProgramBuilder& program, ValueId given, DataType common,
                       const TensorShape& output) {
    const TensorShape own = program.shape(given);
    const bool is_matrix = matrix_form(own, own).has_value();
    const ValueId operand = program.read_as(given, common, is_matrix ? own : row_major(own));
    bool broadcasts = true;
    for (int back = 3; back <= own.rank; ++back) {
        const Long length = own.lengths[own.rank - back];
        broadcasts &= length == 1 || length == output.lengths[output.rank - back];
    }
    return broadcasts && matrix_form(program.shape(operand), output)
               ? operand
               : with_whole_batch(program, operand, output);
}

}  // namespace

void write_convolution(ProgramBuilder& program, Slot first, Slot second, Slot result) {
    const DataType common = product_type(program, program.id(first), program.id(second));
    program.emit({.kind = OperationKind::convolution,
                  .inputs = {program.read_as(program.id(first), common),
                             program.read_as(program.id(second), common)},
                  .outputs = {program.write_as(program.id(result),
                                               result_type(program, program.id(result)))}});
}

void write_matmul(ProgramBuilder& program) {
    const DataType common = product_type(program, program.id("a"), program.id("b"));
    const TensorShape output = program.shape(program.id("c"));
    const ValueId a = matmul_operand(program, program.id("a"), common, output);
    const ValueId b = matmul_operand(program, program.id("b"), common, output);
    const TensorShape written = matrix_form(output, output) ? output : row_major(output);
    program.emit({.kind = OperationKind::matmul,
                  .inputs = {a, b},
                  .outputs = {program.write_as(program.id("c"),
                                               result_type(program, program.id("c")), written)}});
}

}  // namespace wavetile::graph::detail
