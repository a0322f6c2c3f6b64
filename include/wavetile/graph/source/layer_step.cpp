// Formulas and copies as elementwise kernels, and the step that runs any layer.
#include "wavetile/graph/source/layer_step.hpp"

#include "wavetile/graph/source/element_types.hpp"
#include "wavetile/graph/source/functor.hpp"
#include "wavetile/op/plan/cost_model.hpp"
#include "wavetile/tune/online_elementwise.hpp"

namespace wavetile::graph::detail {

namespace {

Layer formula_layer(const Program& program, const Kernel& kernel) {
    const Functor functor(program, kernel);
    const auto operation =
        require(OnlineElementwise::create({.type = Functor::type,
                                           .source = functor.source(),
                                           .inputs = functor.input_types(),
                                           .outputs = functor.output_types(),
                                           .state_bytes = functor.state_bytes()}));
    ElementwiseProblem problem;
    for (const ValueId id : kernel.tensors) problem.inputs.push_back(program.values[id].shape);
    for (const ValueId id : kernel.outputs) problem.outputs.push_back(program.values[id].shape);

    const auto run = [functor, operation, problem, &kernel](const Binding& binding,
                                                            const Workspace& /*scratch*/) {
        Array<void*, max_elementwise_tensors> addresses{};
        void** next = addresses.begin();
        for (const ValueId id : kernel.tensors) *next++ = binding.address(id);
        for (const ValueId id : kernel.outputs) *next++ = binding.address(id);
        void** const outputs = next - kernel.outputs.size();
        Functor::StateBuffer state;
        return operation.run(problem, {addresses.begin(), outputs}, {outputs, next},
                             functor.state(binding, state), binding.stream);
    };
    return {.name = "elementwise", .run = run};
}

Layer repeat_layer(const Program& program, const Operation& repeat) {
    const char* type = stored_name(program.values[repeat.inputs[0]].type);
    const auto operation = require(OnlineElementwise::create(
        {.type = "wavetile::Identity", .inputs = {type}, .outputs = {type}}));
    const ElementwiseProblem problem{.inputs = {repeat.views[0]}, .outputs = {repeat.views[1]}};
    const auto run = [operation, problem, &repeat](const Binding& binding,
                                                   const Workspace& /*scratch*/) {
        const void* const from = binding.address(repeat.inputs[0]);
        void* const to = binding.address(repeat.outputs[0]);
        return operation.run(problem, {&from, 1}, {&to, 1}, {}, binding.stream);
    };
    return {.name = "repeat", .run = run};
}

Layer layer_of(const Program& program, const Kernel& kernel) {
    if (kernel.anchor == nullptr) return formula_layer(program, kernel);
    switch (kernel.anchor->kind) {
        case OperationKind::repeat: return repeat_layer(program, *kernel.anchor);
        case OperationKind::resample:
        case OperationKind::resample_backward: return resample_layer(program, *kernel.anchor);
        default: return norm_layer(program, *kernel.anchor);
    }
}

class LayerStep final : public Step {
public:
    LayerStep(const Program& program, const Kernel& kernel, std::size_t room)
        : layer_(layer_of(program, kernel)) {
        Long bytes = 0;
        for (const auto& list : {kernel.inputs(), kernel.outputs}) {
            for (const ValueId id : list) {
                bytes += program.values[id].shape.size() * element_bytes(program.values[id].type);
            }
        }
        // A layer is bound by memory, like a copy that moves as much.
        const Device device = require(wavetile::detail::backend::current_device());
        facts_ = {.name = layer_.name,
                  .scratch_bytes = layer_.scratch_bytes <= room ? layer_.scratch_bytes : 0,
                  .cycles = wavetile::detail::copy_cycles(bytes / 2, device)};
    }

    int build(const Binding& stand_ins) override {
        struct Rehearsal {
            int launches = 0;
            Rehearsal() { wavetile::detail::rehearsed_launches = &launches; }
            ~Rehearsal() { wavetile::detail::rehearsed_launches = nullptr; }
        } rehearsal;
        require(run(stand_ins));
        return rehearsal.launches;
    }

    Status run(const Binding& binding) const override {
        return layer_.run(binding, binding.scratch(facts_.scratch_bytes));
    }

private:
    Layer layer_;
};

}  // namespace

std::unique_ptr<Step> layer_step(const Program& program, const Kernel& kernel, std::size_t room) {
    return std::make_unique<LayerStep>(program, kernel, room);
}

}  // namespace wavetile::graph::detail
