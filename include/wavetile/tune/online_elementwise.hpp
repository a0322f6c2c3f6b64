// An elementwise operation whose function and types a program has only as text.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wavetile/op/layer/elementwise.hpp"
#include "wavetile/tune/element_kind.hpp"
#include "wavetile/tune/online_layer_kernels.hpp"

namespace wavetile {

/// What `Elementwise`'s template arguments would say.
struct OnlineFunction {
    /// A type that `source` defines, or one of the library's, with its namespace.
    std::string type;
    /// It may use the library's device headers, and no others.
    std::string source{};
    /// Element types by name, such as "f16". An input may also be "ElementOffset".
    std::vector<std::string> inputs{};
    std::vector<std::string> outputs{};
    /// The size of its members, which each run supplies. The compiler checks it.
    int state_bytes = 0;
};

/// Copies share their kernels. Each kernel is compiled by the first `run` that needs it.
class OnlineElementwise {
public:
    static Result<OnlineElementwise> create(const OnlineFunction& function) {
        const auto count = static_cast<Long>(function.inputs.size() + function.outputs.size());
        if (function.outputs.empty() || count > max_elementwise_tensors) {
            return Status::invalid(
                "the function has {} tensors, of which {} are outputs, but needs an output and may "
                "have {} in all",
                count, static_cast<Long>(function.outputs.size()), max_elementwise_tensors);
        }
        constexpr int most_bytes = sizeof(detail::FunctorWords);
        if (!is_within(function.state_bytes, most_bytes + 1)) {
            return Status::invalid("state_bytes is {}, but must be from 0 to {}",
                                   function.state_bytes, most_bytes);
        }
        OnlineElementwise operation;
        operation.input_count_ = static_cast<int>(function.inputs.size());
        operation.state_bytes_ = function.state_bytes;
        std::string kernel = "wavetile::detail::ElementwiseKernel<" + function.type;
        WAVETILE_TRY(operation.add_list(function.inputs, /*are_inputs=*/true, kernel));
        WAVETILE_TRY(operation.add_list(function.outputs, /*are_inputs=*/false, kernel));

        detail::ElementSizes sizes;
        for (const int bytes : operation.element_bytes_) sizes.add(bytes);
        const std::string source = function.source + "\nstatic_assert((__is_empty(" +
                                   function.type + ") ? 0 : sizeof(" + function.type +
                                   ")) == " + std::to_string(function.state_bytes) +
                                   ", \"the function's source disagrees with its state_bytes\");";
        const auto kernel_of = [&](int width) {
            return std::make_shared<detail::OnlineLayerKernel>(
                kernel + ", " + std::to_string(width) + '>', detail::layer_threads, 0, source);
        };
        operation.wide_ = kernel_of(sizes.width());
        operation.narrow_ = kernel_of(1);
        return operation;
    }

    /// `state` has the bytes of the function's members.
    Status run(const ElementwiseProblem& problem, std::span<const void* const> inputs,
               std::span<void* const> outputs, std::span<const std::byte> state = {},
               Stream stream = nullptr) const {
        const int output_count = static_cast<int>(element_bytes_.size()) - input_count_;
        if (std::ssize(inputs) != input_count_ || std::ssize(outputs) != output_count) {
            return Status::invalid(
                "there are pointers to {} inputs and {} outputs, but the function has {} and {}",
                static_cast<Long>(inputs.size()), static_cast<Long>(outputs.size()), input_count_,
                output_count);
        }
        if (std::ssize(state) != state_bytes_) {
            return Status::invalid("state has {} bytes, but the function has {}",
                                   static_cast<Long>(state.size()), state_bytes_);
        }
        Array<detail::Address, max_elementwise_tensors> addresses{};
        for (int i = 0; i < input_count_ + output_count; ++i) {
            addresses[i].data = i < input_count_ ? inputs[i] : outputs[i - input_count_];
            addresses[i].bytes = element_bytes_[i];
        }
        const auto bound = detail::bind(problem, addresses.begin(), input_count_, output_count);
        if (!bound) return bound.status();
        detail::FunctorWords functor{};
        if (!state.empty()) std::memcpy(functor.words.begin(), state.data(), state.size());
        return detail::launch_elementwise(
            *bound, functor, [&](bool is_wide) { return (is_wide ? wide_ : narrow_)->entry(); },
            stream);
    }

private:
    OnlineElementwise() = default;

    Status add_list(const std::vector<std::string>& names, bool are_inputs, std::string& kernel) {
        kernel += are_inputs ? ", wavetile::Inputs<" : ", wavetile::Outputs<";
        for (const std::string& name : names) {
            kernel += &name == names.data() ? "wavetile::" : ", wavetile::";
            if (are_inputs && name == "ElementOffset") {
                kernel += name;
                element_bytes_.push_back(0);
                continue;
            }
            const auto kind = detail::element_kind_named(name);
            if (!kind) return kind.status();
            kernel += (*kind)->storage;
            element_bytes_.push_back((*kind)->facts.bytes);
        }
        kernel += '>';
        return {};
    }

    std::vector<int> element_bytes_;
    int input_count_ = 0;
    int state_bytes_ = 0;
    std::shared_ptr<detail::OnlineLayerKernel> wide_;
    std::shared_ptr<detail::OnlineLayerKernel> narrow_;
};

}  // namespace wavetile
