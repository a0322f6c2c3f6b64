// Plans, runs, times and verifies a driver's job.
#include "drivers/job.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "capture/capture.hpp"
#include "drivers/output.hpp"
#include "wavetile/runtime/stream.hpp"

namespace wavetile::profiler {

namespace {

/// If the tensors are too large, the largest size is the likeliest mistake.
std::string largest_size(const Job& job, const CommandLine& line) {
    const DriverArgument* largest = &line.argument(job.size_arguments.front());
    for (const char* name : job.size_arguments) {
        if (line[name] > largest->value) largest = &line.argument(name);
    }
    return largest->stated();
}

AnyPlan plan_within_memory(const Job& job, const CommandLine& line, const Device& device) {
    int host_outputs = 0;
    if (line["verify"] != 0) host_outputs = line["log"] != 0 ? 2 : 1;
    if (!line.capture_directory.empty()) host_outputs = max(host_outputs, 1);
    const MemoryNeed need = Tensors::memory_need(job.operation, job.types, host_outputs);
    const std::size_t spare = spare_device_bytes(need, device, largest_size(job, line));

    // The original drivers split a reduction only in the algorithms made for that.
    Result<AnyPlan> plan = job.plan({.workspace_limit = spare / 2, .split = Split::none});
    if (line.target && plan.status().code() == StatusCode::unsupported) {
        throw Failure("--target: " + plan.status().message());
    }
    return checked(std::move(plan));
}

double average_milliseconds(const AnyPlan& plan, const Tensors& tensors, const Device& device,
                            Long repeat) {
    const DeviceBuffer workspace = poisoned_buffer(plan.workspace_bytes);
    const OwnedStream stream = checked(OwnedStream::create());
    Timer timer = checked(Timer::create());
    const auto run = [&] { check(plan.run(tensors.pointers(), workspace, stream.get())); };
    if (!device.is_emulated) {
        print_warm_up();
        run();
    }
    print_start(repeat);
    check(timer.start(stream.get()));
    for (Long i = 0; i < repeat; ++i) run();
    check(timer.stop(stream.get()));
    return checked(timer.milliseconds()) / static_cast<double>(repeat);
}

void log_tensors(const Job& job, const Tensors& tensors, const HostTensor& output) {
    const HostTensor expected = tensors.reference_output();
    const std::string name = job.output_name;
    const auto print = [&](const LoggedTensor& one, const LoggedTensor& other) {
        print_tensors(job.logs_in_reverse ? other : one, job.logs_in_reverse ? one : other);
    };
    print({job.first.name, tensors.first()}, {job.second.name, tensors.second()});
    print({name + "_host", expected}, {name + "_device", output});
}

/// Apart from the timed runs, since it is slower.
void inspect(const InspectionFlags& flags, const AnyPlan& plan, Tensors& tensors) {
    const DeviceBuffer workspace = poisoned_buffer(plan.workspace_bytes);
    inspect_run(flags, "one run", [&] { return plan.run(tensors.pointers(), workspace, nullptr); });
    tensors.poison_output();
}

#if defined(WAVETILE_BACKEND_EMULATOR)
void capture(const std::string& directory, const Job& job, const AnyPlan& plan,
             const Tensors& tensors, Target target) {
    const HostTensor expected = tensors.reference_output();
    const NamedTensor& output = *std::ranges::find(
        job.header.tensors, std::string_view(job.output_name), &NamedTensor::name);
    const auto captured = [](const NamedTensor& tensor, const reference::ElementType* type,
                             const HostTensor& values) {
        return CapturedTensor{
            .name = tensor.name, .type = type, .shape = tensor.shape, .values = &values};
    };
    print_capture(
        write_capture(directory, {.target = target,
                                  .plan = &plan,
                                  .first = captured(job.first, job.types.input, tensors.first()),
                                  .second = captured(job.second, job.types.input, tensors.second()),
                                  .output = captured(output, job.types.output, expected)}));
}
#endif

void run_job(Job job, const CommandLine& line) {
    const Device device = select_device(line.target);
#if defined(WAVETILE_BACKEND_EMULATOR)
    if (!line.capture_directory.empty()) check_capture(line.capture_directory, device.target);
#endif
    const AnyPlan plan = plan_within_memory(job, line, device);
    Tensors tensors(
        job.operation, job.types,
        initial_values(line["init"], job.init_style, *job.types.input, job.second.shape));

    if (line["init"] == 0) {
        job.notes.emplace_back(
            "the inputs are all zeros (init 0), which proves nothing and inflates a GPU's speed; "
            "init 5 is random");
    }
    if (line["log"] != 0 && line["verify"] == 0) {
        job.warnings.emplace_back("log is ignored, since verify is 0");
    }
    print_job(job, device, plan);
#if defined(WAVETILE_BACKEND_EMULATOR)
    if (!line.capture_directory.empty()) {
        capture(line.capture_directory, job, plan, tensors, device.target);
    }
#endif
    if (line.inspection.any()) inspect(line.inspection, plan, tensors);
    print_time(average_milliseconds(plan, tensors, device, line["repeat"]), job.flops, device);
    if (line["verify"] == 0) return;

    const HostTensor output = tensors.download_output();
    const reference::Verdict verdict = tensors.verify(output, device.target);
    print_verdict(verdict);
    if (line["log"] != 0) log_tensors(job, tensors, output);
    if (!verdict.passed()) throw Failure("the result does not match the reference");
}

}  // namespace

reference::Shape reordered(const reference::Shape& shape, std::initializer_list<int> dimensions) {
    reference::Shape result;
    for (const int dimension : dimensions) {
        result.lengths[result.rank] = shape.lengths[dimension];
        result.strides[result.rank] = shape.strides[dimension];
        ++result.rank;
    }
    return result;
}

Usage driver_usage(const LeadingHelp& help, const std::vector<Parameter>& sizes) {
    Usage usage{.parameters = {
                    {"layout", help.layout},
                    {"algo", help.algorithm},
                    {"verify", "Not 0: compare the result with the host's, and fail if it differs"},
                    {"init", "The values of " + help.inputs + ":\n" + init_help(help.init_style)},
                    {"log", "Not 0: with verify, print the inputs and both results"},
                    {"repeat", "How many runs to time", 1}}};
    for (const Parameter& size : sizes) usage.parameters.push_back(size);
    return usage;
}

int run_driver(const Usage& usage, Words words,
               const std::function<Job(const CommandLine&)>& make_job) {
    return run_program(usage.program, [&] {
        if (const auto line = parse(usage, words)) run_job(make_job(*line), *line);
        return EXIT_SUCCESS;
    });
}

}  // namespace wavetile::profiler
