// What a search runs in place of the caller's epilogue, whose state and tensors it does not have.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "wavetile/kernel/arguments.hpp"
#include "wavetile/runtime/buffer.hpp"
#include "wavetile/tune/online_epilogue.hpp"
#include "wavetile/tune/task.hpp"

namespace wavetile::detail {

/// It adds zeros that are as wide as the caller's inputs and laid out much like them. Reading them
/// is what costs time, and costs some tiles far more than others. With no inputs it is `Identity`.
class StandInEpilogue {
public:
    explicit StandInEpilogue(const std::vector<OnlineInput>& inputs) {
        inputs_.reserve(inputs.size());
        for (const OnlineInput& input : inputs) inputs_.push_back(packed(input.source));
    }

    int input_count() const { return static_cast<int>(inputs_.size()); }

    Result<Task> replacing_that_of(Task task) const {
        if (input_count() != 0 && input_count() != task.call.input_count) {
            return Status::invalid("inputs has {} entries, but the epilogue reads {} tensors",
                                   input_count(), task.call.input_count);
        }
        const auto own = text(task.state.operation.output.bytes);
        if (!own) return own.status();
        if (task.state.operation.epilogue.type != text_of<Identity>().type || !task.can_compile()) {
            task.state.operation.epilogue = *own;
            task.state.built_in = {};
            task.state.helpers = {};
        }
        task.call.input_count = input_count();
        task.call.wants_where = false;
        task.call.extras_bytes = state_offset(input_count());
        return task;
    }

    /// The inputs that are as large as the output take turns on `copies` copies, as it does, or on
    /// as many as there is room for.
    Status allocate(std::size_t output_elements, int copies) {
        if (inputs_.empty()) return {};
        const int widest = std::ranges::max(inputs_, {}, &InputSource::element_bytes).element_bytes;
        const Long large = std::ranges::count_if(inputs_, &InputSource::is_like_output);
        while (std::ssize(zeros_) < max<Long>(large * copies, 1)) {
            auto buffer = DeviceBuffer::allocate(output_elements * widest);
            if (!buffer) return zeros_.empty() ? buffer.status() : Status{};
            WAVETILE_TRY(buffer->fill(0));
            zeros_.push_back(*std::move(buffer));
        }
        return {};
    }

    /// For one run, after `allocate`.
    void bind(Call& call) {
        call.extras = extras_.begin();
        for (int i = 0; i < input_count(); ++i) {
            InputSource& input = call.inputs[i] = inputs_[i];
            if (input.is_absent) continue;
            input.data = zeros_[input.is_like_output ? turn_++ % zeros_.size() : 0].data();
        }
    }

private:
    /// The nearest layout that is sure to fit in as many elements as the output has.
    static InputSource packed(const InputSource& given) {
        const bool has_columns = given.strides[column_side] != 0;
        const bool has_rows = given.strides[row_side] != 0;
        InputSource source{.element_bytes = given.element_bytes,
                           .is_absent = given.is_absent,
                           .is_like_output = given.is_like_output || (has_rows && has_columns)};
        if (!source.is_like_output) source.strides = {0, has_rows ? 1 : 0, has_columns ? 1 : 0};
        return source;
    }

    /// Any type of the right width will do, since all of them read zeros as zero.
    static const char* type_of_width(int bytes, int output_bytes) {
        if (bytes == output_bytes) return "SameAsOutput";
        switch (bytes) {
            case 1: return "i8";
            case 2: return "f16";
            case 4: return "f32";
            case 8: return "f64";
            default: return nullptr;
        }
    }

    Result<EpilogueText> text(int output_bytes) const {
        if (inputs_.empty()) return text_of<Identity>();
        std::vector<std::string> types;
        std::string parameters, sum = "sum";
        for (int i = 0; i < input_count(); ++i) {
            const char* type = type_of_width(inputs_[i].element_bytes, output_bytes);
            if (type == nullptr) {
                return Status::invalid("inputs[{}] has elements of {} bytes, but no type does", i,
                                       inputs_[i].element_bytes);
            }
            const std::string name = "input" + std::to_string(i);
            types.emplace_back(type);
            parameters.append(", auto ").append(name);
            sum.append(" + static_cast<decltype(sum)>(").append(name).append(")");
        }
        return EpilogueText{.type = "StandIn",
                            .source = "struct StandIn { using Inputs = " + inputs_text(types) +
                                      "; WAVETILE_DEVICE auto operator()(auto sum" + parameters +
                                      ") const { return " + sum + "; } };"};
    }

    std::vector<InputSource> inputs_;
    std::vector<DeviceBuffer> zeros_;
    std::size_t turn_ = 0;
    Array<Companion, max_companions> extras_{};
};

}  // namespace wavetile::detail
