#include "wavetile/graph/source/functor.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "wavetile/graph/source/element_types.hpp"

namespace wavetile::graph::detail {

namespace {

std::string joined_by_commas(const std::vector<std::string>& items, const char* prefix = "") {
    std::string text;
    for (const std::string& item : items) {
        text.append(text.empty() ? "" : ", ").append(prefix) += item;
    }
    return text;
}

/// What later formulas see of a result. It is as if it had been through memory, except that a
/// virtual 16-bit float keeps the precision that it was computed in.
std::string as_seen(const Value& value, const std::string& result) {
    if (value.type == DataType::BOOLEAN) return "int{" + result + " != 0}";
    if (value.type == DataType::UINT8) return "as_unsigned_byte(" + result + ")";
    if (is_16_bit_float(value.type) && value.storage == Storage::workspace) return result;
    return std::string("as_stored<") + stored_name(value.type) + ">(" + result + ")";
}

std::string as_loaded(const Value& value, const std::string& element) {
    if (value.type == DataType::BOOLEAN) return "(" + element + " != 0)";
    return value.type == DataType::UINT8 ? "(" + element + " & 255)" : element;
}

/// What is left for the kernel to round and store.
std::string as_returned(const Value& value, const std::string& result) {
    if (value.type == DataType::UINT8) return "(" + as_seen(value, result) + " ^ 128) - 128";
    return value.type == DataType::BOOLEAN ? as_seen(value, result) : result;
}

}  // namespace

Functor::Functor(const Program& program, const Kernel& kernel)
    : program_(program),
      kernel_(kernel),
      has_double_scalars_(std::ranges::any_of(kernel.formulas, &Operation::is_double)) {}

std::string Functor::source() const {
    // Names count from 0 in each kernel, so that kernels which are alike have the same source.
    std::map<ValueId, std::string> operands;
    std::map<ValueId, std::string> results;
    std::vector<std::string> parameters;
    if (kernel_.anchor != nullptr) {
        const ValueId sum = kernel_.anchor->outputs[0];
        parameters.emplace_back("sum");
        operands[sum] = as_seen(program_.values[sum], "sum");
    }
    for (const ValueId id : kernel_.tensors) {
        parameters.push_back("input" + std::to_string(parameters.size()));
        operands[id] = as_loaded(program_.values[id], parameters.back());
    }
    for (std::size_t i = 0; i < kernel_.scalars.size(); ++i) {
        operands[kernel_.scalars[i]] = "scalars[" + std::to_string(i) + ']';
    }

    std::string body;
    for (const Operation* formula : kernel_.formulas) {
        const std::string real = formula->is_double ? "double" : "float";
        const std::string result = "result" + std::to_string(results.size());
        body.append("        ").append(real).append(" ").append(result);
        body.append(";\n        { using Real = ").append(real).append(";");
        char letter = 'a';
        for (const ValueId id : formula->inputs) {
            body.append(" const Real ").append(1, letter++).append(" = ").append(operands.at(id)) +=
                ';';
        }
        body.append(" ").append(result).append(" = ").append(formula->formula).append("; }\n");
        const ValueId output = formula->outputs[0];
        operands[output] = as_seen(program_.values[output], result);
        results[output] = as_returned(program_.values[output], result);
    }
    std::vector<std::string> returned;
    returned.reserve(kernel_.outputs.size());
    for (const ValueId id : kernel_.outputs) returned.push_back(results.at(id));

    std::string text = "#include \"wavetile/kernel/layer/pointwise_functions.hpp\"\nstruct ";
    text.append(type).append(" {\n");
    if (kernel_.anchor != nullptr) {
        text += "    using Inputs = wavetile::Inputs<" +
                joined_by_commas(input_types(), "wavetile::") + ">;\n";
    }
    if (!kernel_.scalars.empty()) {
        text += std::string(has_double_scalars_ ? "    double" : "    float") + " scalars[" +
                std::to_string(kernel_.scalars.size()) + "];\n";
    }
    return text + "    WAVETILE_DEVICE auto operator()(" + joined_by_commas(parameters, "auto ") +
           ") const {\n        using namespace wavetile;\n"
           "        using namespace wavetile::detail::pointwise;\n" +
           body + "        return " + (returned.size() > 1 ? "wavetile::make_tuple(" : "(") +
           joined_by_commas(returned) + ");\n    }\n};\n";
}

std::vector<std::string> Functor::input_types() const {
    std::vector<std::string> names;
    for (const ValueId id : kernel_.tensors) {
        const Value& value = program_.values[id];
        names.emplace_back(value.storage == Storage::coordinate ? "ElementOffset"
                                                                : stored_name(value.type));
    }
    return names;
}

std::vector<std::string> Functor::output_types() const {
    std::vector<std::string> names;
    names.reserve(kernel_.outputs.size());
    for (const ValueId id : kernel_.outputs) {
        names.emplace_back(stored_name(program_.values[id].type));
    }
    return names;
}

int Functor::state_bytes() const {
    return static_cast<int>(kernel_.scalars.size()) * (has_double_scalars_ ? 8 : 4);
}

std::span<const std::byte> Functor::state(const Binding& binding, StateBuffer& buffer) const {
    std::byte* next = buffer.begin();
    const auto append = [&](auto number) {
        std::memcpy(next, &number, sizeof(number));
        next += sizeof(number);
    };
    for (const ValueId id : kernel_.scalars) {
        if (has_double_scalars_) {
            append(binding.scalar(id));
        } else {
            append(static_cast<float>(binding.scalar(id)));
        }
    }
    return {buffer.begin(), next};
}

}  // namespace wavetile::graph::detail
