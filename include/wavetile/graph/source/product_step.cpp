// A convolution or a matmul, with its epilogue, as an `OnlineOperation`.
#include <algorithm>
#include <iterator>
#include <set>

#include "wavetile/graph/source/element_types.hpp"
#include "wavetile/graph/source/functor.hpp"
#include "wavetile/graph/source/product_forms.hpp"
#include "wavetile/graph/source/step.hpp"
#include "wavetile/tune/online_operation.hpp"

namespace wavetile::graph::detail {

namespace {

/// The forward convolution's tensors.
struct ConvShapes {
    TensorShape x;
    TensorShape w;
    TensorShape y;
};

/// An axis of length 1 says nothing, so the first tensor that can tell decides.
ChannelOrder channel_order_of(const ConvShapes& shapes) {
    for (const TensorShape* shape : {&shapes.x, &shapes.y, &shapes.w}) {
        for (int axis = shape->rank - 1; axis >= 2 && shape->lengths[1] > 1; --axis) {
            if (shape->lengths[axis] == 1) continue;
            return shape->strides[1] < shape->strides[axis] ? ChannelOrder::channels_last
                                                            : ChannelOrder::channels_first;
        }
    }
    return ChannelOrder::channels_last;
}

template <int rank>
Result<OnlineOperation> convolution_of(const ConvShapes& shapes, const Parameters& given,
                                       ConvDirection direction, const OnlineTypes& types) {
    const auto& [x, w, y] = shapes;
    ConvProblem<rank> problem{
        .batch = x.lengths[0],
        .in_channels = x.lengths[1],
        .out_channels = w.lengths[0],
        .groups = x.lengths[1] / w.lengths[1],
        .flip_filter = given.convolution_mode == ConvolutionMode::CONVOLUTION};
    for (int axis = 0; axis < rank; ++axis) {
        problem.input[axis] = x.lengths[axis + 2];
        problem.filter[axis] = w.lengths[axis + 2];
        problem.stride[axis] = given.stride[axis];
        problem.dilation[axis] = given.dilation[axis];
        problem.pad_before[axis] = given.pre_padding[axis];
        problem.pad_after[axis] = given.post_padding[axis];
    }
    const ChannelOrder order = channel_order_of(shapes);
    // Axes of length 1 keep the packed strides, so that the problem has the usual key and views.
    const auto strides_of = [](const TensorShape& shape, auto packed) {
        for (int axis = 0; axis < shape.rank; ++axis) {
            if (shape.lengths[axis] > 1) packed.strides[axis] = shape.strides[axis];
        }
        return packed.strides;
    };
    problem.input_strides = strides_of(x, problem.input_tensor(order));
    problem.filter_strides = strides_of(w, problem.filter_tensor(order));
    problem.output_strides = strides_of(y, problem.output_tensor(order));
    return OnlineOperation::convolution(problem, direction, order, types);
}

Result<OnlineOperation> matmul_of(const TensorShape& a, const TensorShape& b, const TensorShape& c,
                                  const OnlineTypes& types) {
    const MatrixForm first = *matrix_form(a, c), second = *matrix_form(b, c);
    const MatrixForm result = *matrix_form(c, c);
    GemmProblem problem{.m = c.lengths[c.rank - 2],
                        .n = c.lengths[c.rank - 1],
                        .k = a.lengths[a.rank - 1],
                        .lda = first.leading,
                        .ldb = second.leading,
                        .ldd = result.leading};
    problem.batch = c.size() / (problem.m * problem.n);
    if (problem.batch > 1) {
        problem.batch_stride_a = first.batch_stride;
        problem.batch_stride_b = second.batch_stride;
        problem.batch_stride_d = result.batch_stride;
    }
    return OnlineOperation::gemm(problem, {first.order, second.order, result.order}, types);
}

OnlineOperation operation_of(const Program& program, const Kernel& kernel) {
    const Value& first = program.values[kernel.anchor->inputs[0]];
    const TensorShape& second = program.values[kernel.anchor->inputs[1]].shape;
    const Value& output = program.values[kernel.outputs[0]];
    OnlineTypes types{.input = stored_name(first.type), .output = stored_name(output.type)};
    if (!kernel.formulas.empty()) {
        const Functor functor(program, kernel);
        types.epilogue = {.type = Functor::type,
                          .source = functor.source(),
                          .inputs = functor.input_types(),
                          .state_bytes = functor.state_bytes()};
    }

    const Node& node = *kernel.anchor->node;
    ConvShapes shapes{first.shape, second, output.shape};
    ConvDirection direction = ConvDirection::forward;
    if (node.kind == NodeKind::Matmul) {
        return require(matmul_of(first.shape, second, output.shape, types));
    }
    if (node.kind == NodeKind::ConvolutionDgrad) {
        std::swap(shapes.x, shapes.y);
        direction = ConvDirection::backward_data;
    } else if (node.kind == NodeKind::ConvolutionWgrad) {
        std::swap(shapes.w, shapes.y);
        direction = ConvDirection::backward_weight;
    }
    const auto make = shapes.x.rank == 3   ? convolution_of<1>
                      : shapes.x.rank == 4 ? convolution_of<2>
                                           : convolution_of<3>;
    return require(make(shapes, node.parameters, direction, types));
}

PlanOptions options_for(const Program& program, const Kernel& kernel, std::size_t room) {
    // Recording repeated runs would allocate within `execute`.
    PlanOptions options{.workspace_limit = room, .records_repeats = false};
    for (const ValueId id : kernel.anchor->inputs) {
        const Value& operand = program.values[id];
        options.alignment =
            min(options.alignment, max(operand.alignment, element_bytes(operand.type)));
    }
    return options;
}

std::string instance_in(const Solution& solution) {
    return solution.name.substr(0, solution.name.find('+'));
}

class ProductStep final : public Step {
public:
    ProductStep(const Program& program, const Kernel& kernel, const ProductChoices& choices,
                std::size_t room)
        : kernel_(kernel),
          functor_(program, kernel),
          operation_(operation_of(program, kernel)),
          options_(options_for(program, kernel, room)) {
        const TensorShape& output = program.values[kernel.outputs[0]].shape;
        for (const ValueId id : kernel.tensors) {
            const Value& input = program.values[id];
            inputs_.push_back({.id = id, .bytes = element_bytes(input.type)});
            if (lies_like(input.shape, output)) continue;
            inputs_.back().strides = epilogue_strides(kernel.anchor->kind, input.shape, output);
        }
        const Solution solution = choose(choices);
        facts_ = {.name = solution.name,
                  .scratch_bytes = solution.workspace_bytes,
                  .lds_bytes = solution.lds_bytes,
                  .cycles = solution.estimated_cycles};
    }

    int build(const Binding& stand_ins) override {
        PlanOptions options = options_;
        options.solution = facts_.name.c_str();
        plan_ = require(operation_.plan(options));
        Functor::StateBuffer state{};
        plan_->prepare(tensors_of(stand_ins, state));
        return static_cast<int>(plan_->launches().size());
    }

    Status run(const Binding& binding) const override {
        Functor::StateBuffer state;
        const OnlineTensors tensors = tensors_of(binding, state);
        for (int i = 0; i < 2; ++i) {
            const void* operand = i == 0 ? tensors.first : tensors.second;
            if (reinterpret_cast<std::uintptr_t>(operand) % options_.alignment == 0) continue;
            return Status::invalid(
                "tensor \"{}\" is not aligned to {} bytes: declare that with set_alignment",
                binding.program.values[kernel_.anchor->inputs[i]].name.c_str(), options_.alignment);
        }
        return plan_->run(tensors, binding.scratch(facts_.scratch_bytes), binding.stream);
    }

private:
    struct Input {
        ValueId id;
        int bytes;
        /// None if it lies like the output.
        std::optional<InputStrides> strides{};
    };

    OnlineTensors tensors_of(const Binding& binding, Functor::StateBuffer& state) const {
        OnlineTensors tensors{.first = binding.address(kernel_.anchor->inputs[0]),
                              .second = binding.address(kernel_.anchor->inputs[1]),
                              .output = binding.address(kernel_.outputs[0]),
                              .state = functor_.state(binding, state)};
        int next = 0;
        for (const Input& input : inputs_) {
            tensors.inputs[next++] =
                OnlineInput::of_bytes(binding.address(input.id), input.bytes, input.strides);
        }
        return tensors;
    }

    /// The stored result or else the winner of a search, as far as the choices allow each.
    std::optional<Solution> measured(const ProductChoices& choices) const {
        if (!choices.uses_stored_result) return std::nullopt;
        if (auto stored = operation_.stored_solution(options_)) return stored;
        if (!choices.tunes) return std::nullopt;
        TuneOptions search{.workspace_limit = options_.workspace_limit,
                           .alignment = options_.alignment};
        for (const Input& input : inputs_) {
            search.inputs.push_back(OnlineInput::of_layout(input.bytes, input.strides));
        }
        const TuneResult tuned = require(operation_.find_fastest(search));
        return require(operation_.solution_named(tuned.best.solution, options_));
    }

    Solution choose(const ProductChoices& choices) const {
        if (!choices.solution.empty()) {
            return require(operation_.solution_named(choices.solution, options_));
        }
        PlanOptions options = options_;
        if (choices.split_parts > 1) {
            options.split = Split::split_k;
            options.parts = choices.split_parts;
        } else if (choices.split_parts == 1 || choices.takes_general_kernel) {
            options.split = Split::none;
        }
        const Solutions all = require(operation_.solutions(options));
        if (all.taking.empty()) fail(ErrorCode::GRAPH_NOT_SUPPORTED, all.refusing.back().reason);

        std::vector<Solution> ranking;
        if (options.split == Split::automatic && choices.instance.empty()) {
            if (auto fastest = measured(choices)) {
                // Plans are ranked by estimates, with which a time does not compare. The winner is
                // no slower than any other solution, so it takes the best estimate.
                fastest->estimated_cycles = all.taking.front().estimated_cycles;
                ranking.push_back(*std::move(fastest));
            }
        }
        // A direct kernel takes a request for a split, and ignores it.
        const auto keeps_to_split = [&](const Solution& solution) {
            return choices.split_parts <= 1 || solution.split != Split::none;
        };
        std::ranges::copy_if(all.taking, std::back_inserter(ranking), keeps_to_split);
        std::ranges::remove_copy_if(all.taking, std::back_inserter(ranking), keeps_to_split);

        std::set<std::string> passed;
        for (const Solution& solution : ranking) {
            passed.insert(instance_in(solution));
            const bool is_wanted =
                !choices.instance.empty()      ? instance_in(solution) == choices.instance
                : choices.takes_general_kernel ? solution.tiling.loads == Loads::narrow
                                               : std::ssize(passed) > choices.rank;
            if (is_wanted) return solution;
        }
        return ranking.front();
    }

    const Kernel& kernel_;
    Functor functor_;
    OnlineOperation operation_;
    PlanOptions options_;
    std::vector<Input> inputs_;
    std::optional<OnlinePlan> plan_;
};

}  // namespace

std::unique_ptr<Step> product_step(const Program& program, const Kernel& kernel,
                                   const ProductChoices& choices, std::size_t room) {
    return std::make_unique<ProductStep>(program, kernel, choices, room);
}

std::vector<std::string> instances_for(const Program& program, const Kernel& kernel) {
    const PlanOptions options = options_for(program, kernel, PlanOptions{}.workspace_limit);
    std::vector<std::string> names;
    const Solutions all = require(operation_of(program, kernel).solutions(options));
    names.reserve(all.taking.size());
    for (const Solution& solution : all.taking) names.push_back(instance_in(solution));
    return names;
}

}  // namespace wavetile::graph::detail
