#include "tool/operands.hpp"

#include <cmath>
#include <numbers>

#include "drivers/output.hpp"
#include "host/failure.hpp"
#include "wavetile/reference/convolution.hpp"
#include "wavetile/reference/fill.hpp"
#include "wavetile/reference/gemm.hpp"

namespace wavetile::profiler {

namespace {

std::vector<reference::Operation> parts_of(const ConvWorkload& conv) {
    const auto define = [&](const auto& problem) {
        return reference::convolution(problem, conv.direction, conv.order);
    };
    return {static_cast<std::size_t>(conv.repeats), std::visit(define, conv.problem)};
}

std::vector<reference::Operation> parts_of(const GemmWorkload& gemm) {
    return {reference::gemm(gemm.problem, gemm.orders())};
}

std::vector<reference::Operation> parts_of(const GroupedGemmWorkload& grouped) {
    std::vector<reference::Operation> definitions;
    definitions.reserve(grouped.problems.size());
    for (const GemmProblem& problem : grouped.problems) {
        definitions.push_back(reference::gemm(problem, grouped.orders()));
    }
    return definitions;
}

Values values_in(const ValueRange& range, bool whole_numbers, UnsignedLong seed) {
    if (!whole_numbers) {
        return reference::UniformReal{.low = range.low, .high = range.high, .seed = seed};
    }
    return reference::UniformInteger{
        .low = static_cast<int>(range.low), .high = static_cast<int>(range.high), .seed = seed};
}

Initialization usual_values(const reference::ElementType& type) {
    const ValueRange range = type.is_integer() ? ValueRange{-5, 5} : ValueRange{-1, 1};
    return {.whole_numbers = type.is_integer(), .first = range, .second = range};
}

}  // namespace

std::vector<reference::Operation> definitions_of(const Workload& workload) {
    return std::visit([](const auto& one) { return parts_of(one); }, workload);
}

Operands::Operands(const Request& request, const Device& device)
    : target_(device.target), fused_(fused_gemm_of(request.workload)) {
    const ElementTypes& names = element_types_of(request.workload);
    const TensorTypes types{.input = &element_type_named(names.input),
                            .output = &element_type_named(names.output)};

    // There may be billions of parts, so this rough check comes before they are listed.
    constexpr double bytes_to_list_a_part = sizeof(reference::Operation) + sizeof(Part);
    const double tensor_bytes = bytes(request.workload);
    const double list_bytes =
        bytes_to_list_a_part * static_cast<double>(repeats_of(request.workload));
    spare_device_bytes({.host_bytes = static_cast<std::size_t>(tensor_bytes + list_bytes),
                        .device_bytes = static_cast<std::size_t>(tensor_bytes)},
                       device, "the problem is too large");
    const auto definitions = definitions_of(request.workload);
    MemoryNeed need{};
    for (const reference::Operation& definition : definitions) {
        const MemoryNeed part = Tensors::memory_need(definition, types, 1);
        const std::size_t c_bytes =
            fused_ ? definition.output.span() * types.output->facts.bytes : 0;
        need.host_bytes += part.host_bytes + c_bytes;
        need.device_bytes += part.device_bytes + c_bytes;
    }
    spare_bytes_ = spare_device_bytes(need, device, "the problem is too large") / 2;

    Initialization values = request.settings.initialization.value_or(usual_values(*types.input));
    // Reals below 1 would round to zeros, on which any kernel passes.
    if (types.input->is_integer() && !values.whole_numbers) values = usual_values(*types.input);
    UnsignedLong seed = 0;
    const auto addend = [&](Long size) {
        const Initialization usual = usual_values(*types.output);
        HostTensor host(*types.output, size, values_in(usual.first, usual.whole_numbers, ++seed));
        DeviceBuffer on_device = uploaded(host);
        return Addend{std::move(host), std::move(on_device)};
    };
    parts_.reserve(definitions.size());
    pointers_.emplace_back();
    for (const reference::Operation& definition : definitions) {
        const InputValues inputs{.first = values_in(values.first, values.whole_numbers, ++seed),
                                 .second = values_in(values.second, values.whole_numbers, ++seed)};
        Part& part =
            parts_.emplace_back(Part{Tensors(definition, types, inputs), definition.output});
        if (fused_ && fused_->beta != 0) part.c = addend(definition.output.span());
        if (fused_ && fused_->has_bias) part.bias = addend(fused_->problem.n);
        pointers_.front().push_back({.main = part.tensors.pointers(),
                                     .c = part.c ? part.c->device.data() : nullptr,
                                     .bias = part.bias ? part.bias->device.data() : nullptr});
    }

    // The emulator's times say nothing about a cache.
    const auto wanted = device.is_emulated
                            ? 0
                            : static_cast<std::size_t>(request.settings.rotating_mebibytes) << 20;
    const auto most_copies = static_cast<std::size_t>(request.settings.iterations);
    while (pointers_.size() * need.device_bytes < wanted && pointers_.size() < most_copies &&
           need.device_bytes <= spare_bytes_ / 2) {
        add_copy();
        spare_bytes_ -= need.device_bytes;
    }
}

void Operands::add_copy() {
    std::vector<PartPointers> copy = pointers_.front();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const Tensors& tensors = parts_[i].tensors;
        copy[i].main = {
            .first = copies_.emplace_back(uploaded(tensors.first())).data(),
            .second = copies_.emplace_back(uploaded(tensors.second())).data(),
            .output = copies_.emplace_back(poisoned_buffer(tensors.output_bytes())).data()};
    }
    pointers_.push_back(copy);
}

const std::vector<PartPointers>& Operands::pointers(Long turn) const {
    return pointers_[turn % std::ssize(pointers_)];
}

void Operands::poison_outputs() {
    for (Part& part : parts_) part.tensors.poison_output();
}

reference::HostEpilogue Operands::epilogue_of(const Part& part) const {
    if (!fused_) return {};
    return [&gemm = *fused_, &part](double sum, const reference::Coordinates& at) {
        const double scaled_c =
            part.c ? gemm.beta * part.c->host[part.output_shape.offset_of(at)] : 0;
        const double bias = part.bias ? part.bias->host[at[2]] : 0;
        const double value = gemm.alpha * sum + scaled_c + bias;
        // The terms may cancel, so each one's rounding counts by its own size.
        const double rounding = gemm.types.input == "f64" ? 0x1p-51 : 0x1p-22;
        const double error = rounding * (std::abs(scaled_c) + std::abs(bias));
        if (gemm.activation != Activation::gelu) {
            return reference::Expected{
                .value = gemm.activation == Activation::relu ? max(value, 0.0) : value,
                .gain = gemm.alpha,
                .error = error};
        }
        constexpr double steepest = 1.13;  // GELU's largest slope.
        return reference::Expected{.value = value * std::erfc(-value / std::numbers::sqrt2) / 2,
                                   .gain = steepest * gemm.alpha,
                                   .error = steepest * error + 0x1p-22 * std::abs(value)};
    };
}

reference::Verdict Operands::verify() const {
    // In multiplications: enough for tens of thousands of outputs, in a fraction of a second.
    constexpr Long shared_work = 2'000'000'000;
    constexpr Long least_work = 1'000'000;
    const Long work_limit = shared_work / std::ssize(parts_) + least_work;
    reference::Verdict verdict;
    for (const Part& part : parts_) {
        verdict = part.tensors.verify(part.tensors.download_output(), target_, work_limit,
                                      epilogue_of(part));
        if (!verdict.passed()) break;
    }
    return verdict;
}

void Operands::print() const {
    for (const Part& part : parts_) {
        print_values("a", part.tensors.first());
        print_values("b", part.tensors.second());
        if (!fused_) print_values("c_host", part.tensors.reference_output());
        print_values("c_device", part.tensors.download_output());
    }
}

}  // namespace wavetile::profiler
