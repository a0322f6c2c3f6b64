#include "op/harness.hpp"

#include <algorithm>
#include <cstring>

namespace wavetile::test {

namespace {

constexpr Byte poison_byte = 0xFF;

bool is_poison(const std::vector<Byte>& bytes) {
    return std::ranges::all_of(bytes, [](Byte byte) { return byte == poison_byte; });
}

/// Without the divisions of `Shape::coordinates_of`, since some tensors have billions of elements.
template <class Visit>
void for_each_offset(const reference::Shape& shape, Visit visit) {
    if (shape.size() == 0) return;
    // With no gaps and no broadcast axis, every offset is an element.
    if (shape.size() == shape.span() &&
        std::ranges::count(shape.strides, 0) <= reference::max_rank - shape.rank) {
        reference::detail::Chunks(shape.size(), /*cost=*/8)
            .for_each([&](const reference::detail::Chunk& chunk) {
                for (Long offset = chunk.begin; offset < chunk.end; ++offset) visit(offset);
            });
        return;
    }
    reference::Coordinates at{};
    for (Long offset = 0;;) {
        visit(offset);
        int dimension = shape.rank - 1;
        for (; dimension >= 0 && ++at[dimension] == shape.lengths[dimension]; --dimension) {
            offset -= (at[dimension] - 1) * shape.strides[dimension];
            at[dimension] = 0;
        }
        if (dimension < 0) return;
        offset += shape.strides[dimension];
    }
}

}  // namespace

GuardedTensor::GuardedTensor(const reference::Shape& shape, const reference::ElementType& type,
                             Long shift, Long guard_bytes)
    : shape_(shape),
      type_(&type),
      start_(guard_bytes + shift * type.facts.bytes),
      host_(start_ + shape.span() * type.facts.bytes + guard_bytes, poison_byte),
      device_(require(DeviceBuffer::allocate(host_.size()))) {
    poison();
}

void GuardedTensor::fill(const std::function<double(Long)>& value_at) {
    for_each_offset(shape_, [&](Long offset) {
        type_->store(host_.data() + start_, offset, value_at(offset));
    });
    require(device_.upload(host_.data(), host_.size()));
}

void GuardedTensor::poison() { require(device_.fill(poison_byte)); }

void GuardedTensor::download() { require(device_.download(host_.data(), host_.size())); }

bool GuardedTensor::has_only_its_elements_changed() const {
    std::vector<Byte> rest = host_;
    const int bytes = type_->facts.bytes;
    for_each_offset(shape_, [&](Long offset) {
        std::memset(&rest[start_ + offset * bytes], poison_byte, bytes);
    });
    return is_poison(rest);
}

std::function<double(Long)> random_values(const reference::ElementType& type, UnsignedLong seed) {
    if (type.is_integer()) return reference::UniformInteger{.low = -128, .high = 127, .seed = seed};
    return reference::UniformReal{.low = -1, .high = 1, .seed = seed};
}

Trial::Trial(Case tested_case, const Placement& placement)
    : tested(std::move(tested_case)),
      definition(tested.definition()),
      first(definition.first, *tested.input_type, placement.shifts[0], placement.guard_bytes()),
      second(definition.second, *tested.input_type, placement.shifts[1], placement.guard_bytes()),
      output(definition.output, *tested.output_type, placement.shifts[2], placement.guard_bytes()),
      guard_bytes_(placement.guard_bytes()) {
    first.fill(random_values(*tested.input_type, 2 * placement.seed));
    second.fill(random_values(*tested.input_type, 2 * placement.seed + 1));
}

testing::AssertionResult Trial::has_right_output() {
    output.download();
    if (!output.has_only_its_elements_changed()) {
        return testing::AssertionFailure() << "it wrote outside the output's elements";
    }
    const auto verdict =
        reference::verify(definition, {tested.input_type, first.on_host(), second.on_host()},
                          *tested.output_type, output.on_host(),
                          {.epilogue = tested.epilogue,
                           .arithmetic = reference::arithmetic_of(device().target),
                           .work_limit = 2'000'000'000});
    return verdict.passed() ? testing::AssertionSuccess()
                            : testing::AssertionFailure() << verdict.message();
}

testing::AssertionResult Trial::passes(const Runner& run, std::size_t workspace_bytes,
                                       const std::string& how) {
    const auto failure = [&](const std::string& cause) {
        return testing::AssertionFailure() << tested.description << ", " << how << ": " << cause;
    };
    DeviceBuffer workspace = require(DeviceBuffer::allocate(workspace_bytes + guard_bytes_));
    require(workspace.fill(poison_byte));
    const auto run_once = [&]() -> Status {
        WAVETILE_TRY(run(pointers(), {workspace.data(), workspace_bytes}, nullptr));
        return synchronize(nullptr);
    };

    output.poison();
    if (const Status status = run_once(); !status) return failure(status.message());
    if (const auto result = has_right_output(); !result) return failure(result.message());

    // Over the first run's output and workspace, so that adding into either would show.
    const std::vector<Byte> first_output = output.bytes();
    if (const Status status = run_once(); !status) return failure(status.message());
    output.download();
    if (output.bytes() != first_output) return failure("a second run gave other bits");

    std::vector<Byte> guard(guard_bytes_);
    require(workspace.download(guard.data(), guard.size(), workspace_bytes));
    return is_poison(guard) ? testing::AssertionSuccess() : failure("it wrote past the workspace");
}

testing::AssertionResult Trial::passes_directly() { return passes(tested.run, 0, "with no plan"); }

testing::AssertionResult Trial::passes_with(const CasePlan& plan) {
    std::string how = "planned as";
    for (const LaunchSummary& launch : plan.launches) {
        if (how.find(launch.instance) == std::string::npos) how += " " + launch.instance;
    }
    return passes(plan.run, plan.workspace_bytes, how);
}

testing::AssertionResult Trial::passes_planned(const PlanOptions& options) {
    const auto plan = tested.plan(options);
    if (!plan) {
        return testing::AssertionFailure()
               << tested.description << " was refused: " << plan.status();
    }
    return passes_with(*plan);
}

testing::AssertionResult passes(const Case& tested, const Placement& placement) {
    Trial trial(tested, placement);
    const auto direct = trial.passes_directly();
    return direct ? trial.passes_planned() : direct;
}

testing::AssertionResult passes_on_every_instance(const Case& tested,
                                                  const std::vector<std::string>& instances) {
    Trial trial(tested);
    auto result = trial.passes_directly();
    for (const std::string& instance : instances) {
        for (const Split split : {Split::none, Split::split_k, Split::stream_k}) {
            const auto plan =
                tested.plan({.split = split, .parts = 3, .instance = instance.c_str()});
            if (result && plan) result = trial.passes_with(*plan);
            if (result && !plan &&
                (plan.status().code() != StatusCode::unsupported || instance == instances.back())) {
                result = testing::AssertionFailure()
                         << instance << " refused " << tested.description << ": " << plan.status();
            }
        }
    }
    return result;
}

}  // namespace wavetile::test
