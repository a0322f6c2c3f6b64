// Resampling: the library's pooling for the usual 2-D cases, and a plain gather for all the others.
#include "wavetile/graph/source/element_types.hpp"
#include "wavetile/graph/source/layer_step.hpp"
#include "wavetile/kernel/layer/resample_geometry.hpp"
#include "wavetile/op/layer/pooling.hpp"
#include "wavetile/tune/online_elementwise.hpp"

namespace wavetile::graph::detail {

namespace {

using wavetile::detail::ResampleGeometry;

class Resampling {
public:
    Resampling(const Program& program, const Operation& operation)
        : given_(operation.node->parameters),
          is_forward_(operation.kind == OperationKind::resample),
          from_(operation.inputs[0]),
          to_(operation.outputs[0]),
          index_(is_forward_ ? operation.outputs[1] : operation.inputs[1]),
          source_(program.values[from_]),
          result_(program.values[to_]),
          winners_(index_ == no_value ? nullptr : &program.values[index_]) {}

    Layer layer() const {
        const auto problem = as_pooling();
        if (!problem) return gather();
        return for_layer_type(source_.type, [&]<class T>(T) {
            const bool is_wide = winners_ != nullptr && winners_->type == DataType::INT32;
            return is_wide ? pool<T, i32>(*problem) : pool<T, i8>(*problem);
        });
    }

private:
    const TensorShape& image() const { return (is_forward_ ? source_ : result_).shape; }
    const TensorShape& windows() const { return (is_forward_ ? result_ : source_).shape; }

    /// What a tap in the padding reads. For a mean that counts it, `NEG_INF_PAD` too gives zero.
    ResampleGeometry::Padding padding() const {
        using enum ResampleGeometry::Padding;
        if (given_.resample_mode == ResampleMode::AVGPOOL_EXCLUDE_PADDING) return nothing;
        if (given_.padding_mode == PaddingMode::EDGE_VAL_PAD) return edge;
        const bool is_largest = given_.resample_mode == ResampleMode::MAXPOOL;
        return is_largest && given_.padding_mode != PaddingMode::ZERO_PAD ? nothing : zero;
    }

    std::optional<PoolProblem<2>> as_pooling() const {
        if (image().rank != 4 || source_.type != result_.type) return std::nullopt;
        PoolProblem<2> problem{
            .batch = image().lengths[0],
            .channels = image().lengths[1],
            .mode = given_.resample_mode == ResampleMode::MAXPOOL ? PoolMode::max
                    : given_.resample_mode == ResampleMode::AVGPOOL_EXCLUDE_PADDING
                        ? PoolMode::average
                        : PoolMode::average_with_padding,
            .input = {image().lengths[2], image().lengths[3]},
            .window = {given_.window[0], given_.window[1]},
            .stride = {given_.stride[0], given_.stride[1]},
            .pad_before = {given_.pre_padding[0], given_.pre_padding[1]},
            .pad_after = {given_.post_padding[0], given_.post_padding[1]}};
        const bool is_padded =
            problem.pad_before != Array<Long, 2>{} || problem.pad_after != Array<Long, 2>{};
        const auto usual = problem.mode == PoolMode::average_with_padding
                               ? ResampleGeometry::Padding::zero
                               : ResampleGeometry::Padding::nothing;
        if ((is_padded && padding() != usual) || !validate(problem)) return std::nullopt;
        for (const ChannelOrder order :
             {ChannelOrder::channels_last, ChannelOrder::channels_first}) {
            problem.order = order;
            if (lies_like(image(), problem.input_shape()) &&
                lies_like(windows(), problem.output_shape()) &&
                (winners_ == nullptr || lies_like(winners_->shape, windows()))) {
                return problem;
            }
        }
        return std::nullopt;
    }

    template <class T, class Index>
    Layer pool(const PoolProblem<2>& problem) const {
        const auto run = [*this, problem](const Binding& at, const Workspace& /*scratch*/) {
            T *const from = at.address<T>(from_), *const to = at.address<T>(to_);
            auto* const index = at.address<Index>(index_);
            return is_forward_
                       ? PoolForward<T, Index, Online>::run(problem, {from, to, index}, at.stream)
                       : PoolBackward<T, Index, Online>::run(problem, {from, to, index}, at.stream);
        };
        return {.name = is_forward_ ? "pool" : "pool_backward", .run = run};
    }

    ResampleGeometry geometry() const {
        using enum ResampleGeometry::Combination;
        const ResampleMode mode = given_.resample_mode;
        ResampleGeometry found{.combination = mode == ResampleMode::MAXPOOL ? largest
                                              : mode == ResampleMode::AVGPOOL_INCLUDE_PADDING
                                                  ? mean
                                                  : mean_of_real,
                               .padding = padding()};
        for (int axis = 0; axis < image().rank - 2; ++axis) {
            found.axes[axis] = {.source_stride = source_.shape.strides[axis + 2],
                                .input = static_cast<int>(image().lengths[axis + 2]),
                                .output = static_cast<int>(windows().lengths[axis + 2]),
                                .window = static_cast<int>(given_.window[axis]),
                                .stride = static_cast<int>(given_.stride[axis]),
                                .pad_before = static_cast<int>(given_.pre_padding[axis]),
                                .pad_after = static_cast<int>(given_.post_padding[axis])};
        }
        return found;
    }

    Layer gather() const {
        const std::string element = std::string("wavetile::") + stored_name(source_.type);
        const char* index = stored_name(winners_ != nullptr ? winners_->type : DataType::INT8);
        OnlineFunction function{
            .type = is_forward_ ? "wavetile::detail::Resample<" + element + '>'
                                : "wavetile::detail::ResampleGradient<" + element +
                                      ", wavetile::" + index + '>',
            .source = "#include \"wavetile/kernel/layer/resample_functions.hpp\"",
            .inputs = std::vector<std::string>(4, "ElementOffset"),
            .outputs = {stored_name(result_.type)},
            .state_bytes = sizeof(ResampleGeometry)};
        ElementwiseProblem problem{.outputs = {result_.shape}};
        if (is_forward_ && winners_ != nullptr) {
            function.outputs.emplace_back(index);
            problem.outputs.push_back(winners_->shape);
        }
        // The function's inputs are the offset of the source's plane (batch and channel), and then
        // the result's coordinate on each spatial axis.
        for (int axis = 1; axis <= 4; ++axis) {
            TensorShape& offsets = problem.inputs.emplace_back(result_.shape);
            offsets.strides = {};
            if (axis == 1) offsets.strides = {source_.shape.strides[0], source_.shape.strides[1]};
            if (axis > 1) offsets.strides[axis] = 1;
        }

        const auto run = [*this, problem, planned = geometry(),
                          operation = require(OnlineElementwise::create(function))](
                             const Binding& at, const Workspace& /*scratch*/) {
            ResampleGeometry state = planned;
            state.source = at.address(from_);
            state.winners = at.address(index_);
            const Array<const void*, 4> unread{};
            const Array<void*, 2> outputs{at.address(to_), at.address(index_)};
            return operation.run(problem, {unread.begin(), unread.end()},
                                 {outputs.begin(), problem.outputs.size()},
                                 std::as_bytes(std::span(&state, 1)), at.stream);
        };
        return {.name = is_forward_ ? "resample" : "resample_backward", .run = run};
    }

    const Parameters& given_;
    bool is_forward_;
    ValueId from_;
    ValueId to_;
    ValueId index_;
    const Value& source_;
    const Value& result_;
    const Value* winners_;
};

}  // namespace

Layer resample_layer(const Program& program, const Operation& operation) {
    return Resampling(program, operation).layer();
}

}  // namespace wavetile::graph::detail
