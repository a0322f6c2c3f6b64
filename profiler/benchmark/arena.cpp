// Fills the pools, and cuts each problem's tensors out of them.
#include "benchmark/arena.hpp"

#include "benchmark/transfers.hpp"
#include "host/tensors.hpp"
#include "wavetile/reference/fill.hpp"

namespace wavetile::profiler {

namespace {

/// Where the inputs start in their pool, in bytes. They do not overlap, or one would find the
/// other in the cache.
struct Placement {
    std::size_t first;
    std::size_t second;
    std::size_t bias;
    std::size_t residual;
    std::size_t end;
    std::size_t output_bytes;
};

/// A fused problem's output has its inputs' type, so one pool serves all four.
Placement placement_of(const Problem& problem) {
    const reference::Operation operation = problem.definition();
    const std::size_t input_bytes = element_type_named(problem.types().input).facts.bytes;
    const std::size_t output_bytes = element_type_named(problem.types().output).facts.bytes;
    std::size_t end = 0;
    const auto place = [&](std::size_t elements) {
        constexpr std::size_t alignment = 256;
        return std::exchange(end, end + ceil_div(elements * input_bytes, alignment) * alignment);
    };
    return {.first = place(operation.first.span()),
            .second = place(operation.second.span()),
            .bias = place(problem.is_fused ? operation.output.lengths[1] : 0),
            .residual = place(problem.is_fused ? operation.output.span() : 0),
            .end = end,
            .output_bytes = static_cast<std::size_t>(operation.output.span()) * output_bytes};
}

/// Integers are small, so that not every sum saturates an 8-bit output.
Values random_values(const reference::ElementType& type) {
    if (type.is_integer()) return reference::UniformInteger{.low = -5, .high = 5};
    return reference::UniformReal{.low = -1, .high = 1};
}

}  // namespace

void Arena::note_needs(const Problem& problem) {
    const Placement placement = placement_of(problem);
    Pool& pool = pools_[problem.types().input];
    if (placement.end <= pool.wanted_bytes && placement.output_bytes <= wanted_output_bytes_) {
        return;
    }
    const std::size_t bytes = placement.end + placement.output_bytes;
    spare_device_bytes({.host_bytes = bytes, .device_bytes = bytes}, device_,
                       "the problem is too large");
    pool.wanted_bytes = max(pool.wanted_bytes, placement.end);
    wanted_output_bytes_ = max(wanted_output_bytes_, placement.output_bytes);
}

void Arena::expect(const Problem& problem) {
    try {
        note_needs(problem);
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the problem's turn reports it.
    }
}

const Arena::Pool& Arena::filled_pool(const std::string& type_name) {
    Pool& pool = pools_[type_name];
    const std::size_t bytes = pool.wanted_bytes;
    if (pool.device.bytes() >= bytes) return pool;
    const reference::ElementType& type = element_type_named(type_name);
    pool.device = {};
    // Not zeroed, so that the threads which fill it share the page faults too.
    pool.host = std::make_unique_for_overwrite<Byte[]>(bytes);
    reference::fill(type, pool.host.get(), static_cast<Long>(bytes) / type.facts.bytes,
                    random_values(type));
    DeviceBuffer filled = checked(DeviceBuffer::allocate(bytes));
    check(filled.upload(pool.host.get(), bytes));
    pool.device = std::move(filled);
    return pool;
}

ProblemTensors Arena::tensors_for(const Problem& problem) {
    note_needs(problem);
    const Pool& pool = filled_pool(problem.types().input);
    if (output_.bytes() < wanted_output_bytes_) {
        output_ = {};
        host_output_ = pinned_memory(wanted_output_bytes_);
        output_ = checked(DeviceBuffer::allocate(wanted_output_bytes_));
    }
    const auto view = [&](std::size_t offset) {
        return MirroredInput{.host = pool.host.get() + offset,
                             .device = pool.device.data<Byte>() + offset};
    };
    const Placement placement = placement_of(problem);
    return {.first = view(placement.first),
            .second = view(placement.second),
            .bias = problem.is_fused ? view(placement.bias) : MirroredInput{},
            .residual = problem.is_fused ? view(placement.residual) : MirroredInput{},
            .output = output_.data(),
            .host_output = host_output_.get(),
            .output_bytes = placement.output_bytes};
}

Workspace Arena::workspace(std::size_t bytes) {
    if (workspace_.bytes() < bytes) {
        workspace_ = {};
        workspace_ = checked(DeviceBuffer::allocate(bytes));
    }
    return workspace_;
}

}  // namespace wavetile::profiler
