// Collects a program's values and operations, node by node. Wherever a kernel cannot take a
// tensor's type or layout, it adds a formula that converts it, so that every valid graph runs.
#pragma once

#include <algorithm>
#include <map>

#include "wavetile/graph/source/element_types.hpp"
#include "wavetile/graph/source/failure.hpp"
#include "wavetile/graph/source/program.hpp"
#include "wavetile/graph/source/validation.hpp"

namespace wavetile::graph::detail {

class ProgramBuilder {
public:
    void start(const Node& node) { node_ = &node; }
    const Node& node() const { return *node_; }
    Program finish() && { return std::move(program_); }

    ValueId add(Value value) {
        program_.values.push_back(std::move(value));
        return static_cast<ValueId>(program_.values.size()) - 1;
    }

    /// `no_value` if the node has no tensor there.
    ValueId id(Slot slot) {
        const TensorPointer tensor = node_->tensor(slot);
        if (!tensor) return no_value;
        if (!ids_.contains(tensor)) ids_.emplace(tensor, add(value_of(*tensor)));
        return ids_.at(tensor);
    }

    bool is_scalar(ValueId value) const { return program_.values[value].is_scalar(); }
    DataType type(ValueId value) const { return program_.values[value].type; }
    TensorShape shape(ValueId value) const { return program_.values[value].shape; }

    ValueId temporary(DataType wanted, const TensorShape& form) {
        return add({.name = node_->name + "::" + std::to_string(program_.values.size()),
                    .type = wanted,
                    .shape = form});
    }

    ValueId constant(double number) {
        return add({.type = DataType::DOUBLE, .storage = Storage::constant, .constant = number});
    }

    ValueId or_constant(Slot slot, double number) {
        return node_->tensor(slot) ? id(slot) : constant(number);
    }

    ValueId or_temporary(Slot slot, const TensorShape& form) {
        return node_->tensor(slot) ? id(slot) : temporary(DataType::FLOAT, form);
    }

    /// Whether a kernel that wants this type and layout can take the value as it is.
    bool suits(ValueId value, DataType wanted, const TensorShape& form) const {
        return value == no_value ||
               (!is_scalar(value) && type(value) == wanted && lies_like(shape(value), form));
    }

    /// The value, or else a packed copy, for a kernel to read.
    ValueId read_as(ValueId value, DataType wanted, const TensorShape& form) {
        if (suits(value, wanted, form)) return value;
        const ValueId copy = temporary(wanted, form.repacked());
        program_.operations.push_back(conversion(value, copy));
        return copy;
    }
    ValueId read_as(ValueId value, DataType wanted) { return read_as(value, wanted, shape(value)); }

    /// The value, or else one that is converted to it after the next `emit`.
    ValueId write_as(ValueId value, DataType wanted, const TensorShape& form) {
        if (suits(value, wanted, form)) return value;
        TensorShape own = form;
        // A conversion cannot drop leading ones.
        for (; own.rank > shape(value).rank; --own.rank) {
            std::shift_left(own.lengths.begin(), own.lengths.end(), 1);
            std::shift_left(own.strides.begin(), own.strides.end(), 1);
        }
        const ValueId copy = temporary(wanted, own);
        afterwards_.push_back(conversion(copy, value));
        return copy;
    }
    ValueId write_as(ValueId value, DataType wanted) {
        return type(value) == wanted ? value : write_as(value, wanted, shape(value).repacked());
    }

    /// Adds the operation, and then the conversions that `write_as` has asked for.
    void emit(Operation operation) {
        operation.node = node_;
        program_.operations.push_back(std::move(operation));
        for (Operation& later : afterwards_) program_.operations.push_back(std::move(later));
        afterwards_.clear();
    }

    void formula(std::string text, std::vector<ValueId> inputs, ValueId output) {
        emit({.inputs = std::move(inputs),
              .outputs = {output},
              .formula = std::move(text),
              .is_double = needs_double(node_->compute_type)});
    }

    /// What a layer's kernel works on: the type that these share, or else FLOAT.
    DataType layer_type(std::initializer_list<ValueId> values) const {
        const DataType first = type(*values.begin());
        const auto is_alike = [&](ValueId value) {
            return value == no_value || type(value) == first;
        };
        return is_layer_type(first) && std::ranges::all_of(values, is_alike) ? first
                                                                             : DataType::FLOAT;
    }

    /// As `read_as`, but it also copies a value whose elements overlap, which the norms refuse.
    ValueId read_whole(ValueId value, DataType wanted) {
        const TensorShape form = shape(value);
        return read_as(value, wanted,
                       wavetile::detail::validate_output(form, "") ? form : form.repacked());
    }

    void reduce(Reduction reduction, ValueId x, ValueId y) {
        const ValueId input = read_as(x, layer_type({x}));
        emit({.kind = OperationKind::reduce,
              .inputs = {input},
              .outputs = {write_as(y, layer_type({input, y}))},
              .reduction = reduction});
    }

private:
    static Value value_of(const TensorAttributes& tensor) {
        Value value{.name = tensor.get_name().empty() ? "uid " + std::to_string(tensor.get_uid())
                                                      : tensor.get_name(),
                    .type = tensor.get_data_type(),
                    .shape = shape_of(tensor),
                    .uid = tensor.get_uid(),
                    .constant = tensor.get_value().value_or(0)};
        if (tensor.get_is_pass_by_value()) {
            value.storage = tensor.get_value() ? Storage::constant : Storage::host;
        } else if (tensor.get_is_virtual()) {
            value.shape = value.shape.repacked();
        } else {
            value.storage = Storage::caller;
            value.alignment = static_cast<int>(std::min<std::int64_t>(tensor.get_alignment(), 16));
        }
        if (stored_name(value.type) == nullptr &&
            !(value.is_scalar() && needs_double(value.type))) {
            fail(ErrorCode::GRAPH_NOT_SUPPORTED, label_of(tensor) + " is of type " +
                                                     name_of(value.type) +
                                                     ", which no kernel takes");
        }
        return value;
    }

    Operation conversion(ValueId from, ValueId to) const {
        return {.inputs = {from},
                .outputs = {to},
                .formula = "a",
                .is_double = needs_double(type(from)) || needs_double(type(to)),
                .node = node_};
    }

    Program program_;
    std::map<TensorPointer, ValueId> ids_;
    const Node* node_ = nullptr;
    std::vector<Operation> afterwards_;
};

}  // namespace wavetile::graph::detail
