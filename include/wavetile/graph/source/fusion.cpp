// Decides which values go to memory. Each formula is then part of the kernels of the stored values
// that it leads to.
#include "wavetile/graph/source/fusion.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "wavetile/graph/source/product_forms.hpp"
#include "wavetile/kernel/layer/layer_jobs.hpp"

namespace wavetile::graph::detail {

namespace {

/// A formula's text is copied for every element that a lane holds, so this bounds compile times.
constexpr int most_formulas = 64;
constexpr int most_scalars = sizeof(wavetile::detail::FunctorWords) / sizeof(double);

bool has_same_lengths(const TensorShape& shape, const TensorShape& other) {
    return shape.rank == other.rank &&
           std::equal(shape.lengths.begin(), shape.lengths.begin() + shape.rank,
                      other.lengths.begin());
}

void append_once(std::vector<ValueId>& list, ValueId value) {
    if (std::ranges::count(list, value) == 0) list.push_back(value);
}

class Cutter {
public:
    Cutter(const Program& program, bool fuses)
        : values_(program.values),
          operations_(program.operations),
          fuses_(fuses),
          writers_(values_.size()),
          readers_(values_.size()),
          is_stored_(values_.size(), true),
          products_(values_.size()),
          kernel_of_(values_.size(), -1) {
        for (const Operation& operation : operations_) {
            for (const ValueId id : operation.outputs) {
                if (id != no_value) writers_[id] = &operation;
            }
            for (const ValueId id : operation.inputs) {
                if (id != no_value) readers_[id].push_back(&operation);
            }
        }
    }

    std::vector<Kernel> cut() && {
        if (fuses_) {
            for (const Operation& operation : operations_) {
                if (!is_formula(&operation)) continue;
                is_stored_[operation.outputs[0]] = must_be_stored(operation.outputs[0]);
            }
            for (const Operation& operation : operations_) {
                if (operation.is_product()) find_epilogue(operation);
            }
            while (store_inputs_of_large_kernels()) {
            }
        }
        for (const Operation& operation : operations_) schedule(operation);
        return std::move(kernels_);
    }

private:
    static bool is_formula(const Operation* operation) {
        return operation != nullptr && operation->kind == OperationKind::formula;
    }

    bool must_be_stored(ValueId id) const {
        return values_[id].storage == Storage::caller ||
               !std::ranges::all_of(readers_[id], is_formula);
    }

    /// Makes a kernel of these formulas, and lists what they read. The set is in the program's
    /// order, since its pointers are into one vector.
    Kernel kernel_from(const std::set<const Operation*>& formulas, std::vector<ValueId> outputs,
                       const Operation* anchor) const {
        Kernel kernel{.anchor = anchor,
                      .formulas = {formulas.begin(), formulas.end()},
                      .outputs = std::move(outputs)};
        for (const Operation* formula : formulas) {
            for (const ValueId id : formula->inputs) {
                const Operation* writer = writers_[id];
                if (formulas.contains(writer) || (anchor != nullptr && writer == anchor)) continue;
                append_once(values_[id].is_scalar() ? kernel.scalars : kernel.tensors, id);
            }
        }
        return kernel;
    }

    /// The kernel that computes these outputs from values that are stored.
    Kernel kernel_for(const std::vector<ValueId>& outputs,
                      const Operation* anchor = nullptr) const {
        std::set<const Operation*> formulas;
        for (std::vector<ValueId> open = outputs; !open.empty();) {
            const Operation* writer = writers_[open.back()];
            open.pop_back();
            if (!is_formula(writer) || !formulas.insert(writer).second) continue;
            for (const ValueId id : writer->inputs) {
                if (!is_stored_[id]) open.push_back(id);
            }
        }
        return kernel_from(formulas, outputs, anchor);
    }

    static bool fits(const Kernel& kernel) {
        return kernel.formulas.size() <= most_formulas && kernel.scalars.size() <= most_scalars &&
               kernel.tensors.size() + kernel.outputs.size() <= max_elementwise_tensors;
    }

    bool fits_epilogue(const Kernel& kernel) const {
        const OperationKind product = kernel.anchor->kind;
        const TensorShape& output = values_[kernel.outputs[0]].shape;
        const auto can_be_read = [&](ValueId id) {
            const TensorShape& input = values_[id].shape;
            return values_[id].storage != Storage::coordinate &&
                   (lies_like(input, output) || epilogue_strides(product, input, output));
        };
        return fits(kernel) && kernel.tensors.size() <= max_epilogue_inputs &&
               std::ranges::all_of(kernel.tensors, can_be_read) &&
               (product != OperationKind::matmul || matrix_form(output, output));
    }

    /// Takes the longest run of formulas that all of the product's result flows through, since a
    /// GEMM kernel stores only one tensor.
    void find_epilogue(const Operation& product) {
        ValueId last = product.outputs[0];
        std::set<const Operation*> taken;
        std::set<const Operation*> waiting;
        std::optional<Kernel> best;
        while (!must_be_stored(last) && (taken.empty() || !is_stored_[last]) &&
               taken.size() < most_formulas) {
            waiting.insert(readers_[last].begin(), readers_[last].end());
            const Operation* next = *waiting.begin();
            waiting.erase(next);
            last = next->outputs[0];
            if (in_epilogues_.contains(next) ||
                !has_same_lengths(values_[last].shape, values_[product.outputs[0]].shape)) {
                break;
            }
            taken.insert(next);
            Kernel kernel = kernel_from(taken, {last}, &product);
            if (waiting.empty() && fits_epilogue(kernel)) best = std::move(kernel);
        }
        if (!best) return;
        in_epilogues_.insert(best->formulas.begin(), best->formulas.end());
        for (const ValueId id : best->tensors) is_stored_[id] = true;
        is_stored_[product.outputs[0]] = false;
        is_stored_[best->outputs[0]] = true;
        products_[best->outputs[0]] = &product;
    }

    /// Cuts each kernel that is too large, by storing what one of its formulas reads. False once
    /// every kernel fits.
    bool store_inputs_of_large_kernels() {
        bool has_changed = false;
        for (const Operation& operation : operations_) {
            if (!is_formula(&operation) || in_epilogues_.contains(&operation)) continue;
            for (const ValueId id : operation.inputs) {
                if (is_stored_[id] || fits(kernel_for(operation.outputs))) continue;
                is_stored_[id] = has_changed = true;
            }
        }
        return has_changed;
    }

    /// Gives a recent kernel a further output, if that saves reading some tensor again, or else
    /// saves a launch without scattering the stores.
    bool joins_earlier_kernel(const Kernel& alone) {
        const ValueId output = alone.outputs[0];
        constexpr int kernels_to_search = 16;
        const int count = static_cast<int>(kernels_.size());
        for (int index = count - 1; index >= max(count - kernels_to_search, 0); --index) {
            const Kernel& earlier = kernels_[index];
            if (earlier.anchor != nullptr ||
                !has_same_lengths(values_[earlier.outputs[0]].shape, values_[output].shape)) {
                continue;
            }
            std::vector<ValueId> outputs = earlier.outputs;
            outputs.push_back(output);
            Kernel joined = kernel_for(outputs);
            const auto is_ready = [&](ValueId id) { return kernel_of_[id] < index; };
            const bool gains =
                joined.tensors.size() < earlier.tensors.size() + alone.tensors.size() ||
                lies_like(values_[output].shape, values_[outputs[0]].shape);
            if (gains && fits(joined) && std::ranges::all_of(joined.tensors, is_ready)) {
                kernels_[index] = std::move(joined);
                kernel_of_[output] = index;
                return true;
            }
        }
        return false;
    }

    void schedule(const Operation& operation) {
        if (!is_stored_[operation.outputs[0]]) return;
        Kernel kernel{.anchor = &operation, .outputs = operation.outputs};
        std::erase(kernel.outputs, no_value);
        if (is_formula(&operation)) {
            kernel = kernel_for(operation.outputs, products_[operation.outputs[0]]);
            if (fuses_ && kernel.anchor == nullptr && joins_earlier_kernel(kernel)) return;
        }
        for (const ValueId id : kernel.outputs) kernel_of_[id] = static_cast<int>(kernels_.size());
        kernels_.push_back(std::move(kernel));
    }

    const std::vector<Value>& values_;
    const std::vector<Operation>& operations_;
    bool fuses_;
    // Each of these has an entry for each value.
    std::vector<const Operation*> writers_;
    std::vector<std::vector<const Operation*>> readers_;
    std::vector<bool> is_stored_;
    /// The product whose epilogue stores the value, if any.
    std::vector<const Operation*> products_;
    /// The place in `kernels_` of the kernel that stores the value, or -1.
    std::vector<int> kernel_of_;

    std::set<const Operation*> in_epilogues_;
    std::vector<Kernel> kernels_;
};

}  // namespace

std::vector<ValueId> Kernel::inputs() const {
    std::vector<ValueId> all = anchor != nullptr ? anchor->inputs : std::vector<ValueId>{};
    std::erase(all, no_value);
    for (const ValueId id : tensors) append_once(all, id);
    for (const ValueId id : scalars) append_once(all, id);
    return all;
}

std::vector<Kernel> cut_into_kernels(const Program& program, bool fuses) {
    return Cutter(program, fuses).cut();
}

}  // namespace wavetile::graph::detail
