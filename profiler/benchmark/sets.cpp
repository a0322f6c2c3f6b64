// Says what is in each set.
#include "benchmark/sets.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <set>

#include "benchmark/default_operations.hpp"
#include "benchmark/square_layer.hpp"
#include "host/command_line.hpp"
#include "workload/workload_file.hpp"

namespace wavetile::profiler {

namespace {

using Problems = std::vector<Problem>;

constexpr std::array blas_layouts{"nn", "nt", "tn", "tt"};
constexpr std::array square_sizes{2048, 4096, 8192};
/// The only one in which cuBLASLt has its fast kernels for 8-bit types.
constexpr const char* narrow_layout = "tn";

ElementTypes same_types(const char* name) { return {.input = name, .output = name}; }

ConvWorkload packed_conv(ConvWorkload conv) {
    const auto pack = [](auto& sizes) {
        sizes.input_strides = sizes.filter_strides = sizes.output_strides = {};
    };
    std::visit(pack, conv.problem);
    return conv;
}

GemmWorkload bare_product(const GemmWorkload& gemm) {
    const GemmProblem& sizes = gemm.problem;
    return {.problem = {.m = sizes.m, .n = sizes.n, .k = sizes.k, .batch = sizes.batch},
            .a_order = gemm.a_order,
            .b_order = gemm.b_order,
            .types = gemm.types};
}

Problems problems_in(const std::string& path) {
    const WorkloadFile file = read_workloads(std::span(&path, 1));
    for (const ReadError& error : file.errors) {
        if (error.line == 0) throw Failure(error.text());
        warn(error.text());
    }
    Problems problems;
    for (const WorkloadEntry& entry : file.entries) {
        const Workload& workload = entry.request.workload;
        const auto* conv = std::get_if<ConvWorkload>(&workload);
        if (flops(workload) == 0) {
            warn(entry.origin + ": an empty problem is left out");
        } else if (conv != nullptr && conv->repeats == 1) {
            problems.push_back({.workload = packed_conv(*conv)});
        } else if (const auto* gemm = std::get_if<GemmWorkload>(&workload)) {
            problems.push_back({.workload = bare_product(*gemm)});
        } else {
            warn(entry.origin + ": a group of separate problems is left out");
        }
    }
    return problems;
}

Problems in_f16_channels_last(Problems problems) {
    for (Problem& problem : problems) {
        std::visit([](auto& workload) { workload.types = same_types("f16"); }, problem.workload);
        if (auto* conv = std::get_if<ConvWorkload>(&problem.workload)) conv->order = Nhwc::order;
    }
    return problems;
}

std::string path_in(const std::string& directory, const char* name) {
    if (!directory.empty()) return directory + '/' + name;
    throw Failure(std::string(name) + " is needed: give --workloads, or set WAVETILE_TEST_DATA");
}

/// Makes a set's problems, given the directory of the workload files.
using SetMaker = std::function<Problems(const std::string& directory)>;

SetMaker from_files(const std::vector<const char*>& names) {
    return [names](const std::string& directory) {
        Problems all;
        for (const char* name : names) {
            std::ranges::copy(problems_in(path_in(directory, name)), std::back_inserter(all));
        }
        return in_f16_channels_last(all);
    };
}

SetMaker headline_in(ChannelOrder order) {
    return [order](const std::string& directory) {
        Problems problems = problems_in(path_in(directory, "headline.txt"));
        std::erase_if(problems, [&](const Problem& problem) {
            return problem.conv() == nullptr || problem.conv()->order != order;
        });
        return problems;
    };
}

Problems fused_resnet(const std::string& directory) {
    Problems problems = from_files({"miopen-resnet50.txt"})(directory);
    std::erase_if(problems, [](const Problem& problem) { return problem.direction() != "fwd"; });
    for (Problem& problem : problems) problem.is_fused = true;
    return problems;
}

Problem square_gemm(Long size, const char* layout, const ElementTypes& types) {
    return {.workload = blas_gemm(size, size, size, layout, types)};
}

Problems square_gemms(const std::string& /*directory*/) {
    Problems problems;
    for (const char* type : {"f16", "bf16"}) {
        for (const Long size : square_sizes) {
            for (const char* layout : blas_layouts) {
                problems.push_back(square_gemm(size, layout, same_types(type)));
            }
        }
    }
    return problems;
}

Problems fp8_gemms(const std::string& /*directory*/) {
    Problems problems;
    for (const Long size : square_sizes) {
        problems.push_back(square_gemm(size, narrow_layout, {.input = "e4m3", .output = "bf16"}));
    }
    return problems;
}

Problems unaligned_gemms(const std::string& /*directory*/) {
    Problems problems;
    for (const char* layout : blas_layouts) {
        problems.push_back({.workload = blas_gemm(4095, 4097, 4093, layout, same_types("f16"))});
    }
    return problems;
}

Problems other_types(const std::string& /*directory*/) {
    const std::vector<SquareLayer> resnet_layers{
        {.in_channels = 128, .out_channels = 128, .side = 28},
        {.in_channels = 256, .out_channels = 256, .side = 14},
        {.in_channels = 1024, .out_channels = 256, .side = 14, .taps = 1}};
    Problems problems;
    const auto add = [&](const char* input, const char* gemm_output, const char* conv_output) {
        for (const Long size : {4096, 8192}) {
            problems.push_back(square_gemm(size, narrow_layout, {input, gemm_output}));
        }
        for (const SquareLayer& layer : resnet_layers) {
            problems.push_back({.workload = ConvWorkload{.problem = problem_of(layer),
                                                         .types = {input, conv_output}}});
        }
    };
    add("tf32", "f32", "f32");
    // cuDNN has no convolution that writes 32-bit integers.
    add("i8", "i32", "i8");
    return problems;
}

Problems default_operations(const std::string& /*directory*/) {
#if defined(WAVETILE_BACKEND_EMULATOR)
    // Their kernels would be most of the build's time, for problems too large to emulate.
    throw Failure("the set default-operations needs a GPU build");
#else
    Problems problems;
    for (const ConvCase& one : default_operation_cases()) {
        problems.push_back({.workload = ConvWorkload{.direction = one.direction,
                                                     .order = one.order,
                                                     .problem = one.problem,
                                                     .types = same_types("f16")},
                            .plan_typed = one.plan});
    }
    return problems;
#endif
}

struct NamedSet {
    std::string name;
    SetMaker make;
};

std::vector<NamedSet> named_sets() {
    return {{"headline-nhwc", headline_in(Nhwc::order)},
            {"headline-nchw", headline_in(Nchw::order)},
            {"resnet50", from_files({"miopen-resnet50.txt"})},
            {"resnext101", from_files({"miopen-resnext101.txt"})},
            {"depthwise", from_files({"depthwise-batch128.txt"})},
            {"volumes", from_files({"miopen-unet3d.txt", "miopen-vae.txt"})},
            {"resnet50-fused", fused_resnet},
            {"gemm-square", square_gemms},
            {"gemm-fp8", fp8_gemms},
            {"deepbench-gemm", from_files({"deepbench-gemm.csv"})},
            {"gemm-unaligned", unaligned_gemms},
            {"other-types", other_types},
            {"default-operations", default_operations}};
}

}  // namespace

std::vector<std::string> set_names() {
    std::vector<std::string> names;
    for (const NamedSet& set : named_sets()) names.push_back(set.name);
    return names;
}

std::vector<Problem> chosen_problems(const BenchmarkOptions& options) {
    Problems chosen;
    // Lines that differed only in their types or strides have become one problem.
    std::set<std::string> seen;
    const auto add = [&](const std::string& set, Problems problems) {
        for (Problem& problem : problems) {
            problem.set = set;
            if (seen.insert(set + '/' + problem.key()).second) chosen.push_back(problem);
        }
    };
    const std::vector<NamedSet> sets = named_sets();
    for (const std::string& name : options.sets) {
        const auto set = std::ranges::find(sets, name, &NamedSet::name);
        if (set == sets.end()) {
            throw Failure("--set has \"" + name + "\", but takes " + listed(set_names(), "or"));
        }
        add(name, set->make(options.workloads_directory));
    }
    if (!options.file.empty()) {
        const Problems problems = problems_in(options.file);
        add(std::filesystem::path(options.file).filename(),
            options.keeps_file_as_written ? problems : in_f16_channels_last(problems));
    }
    return chosen;
}

}  // namespace wavetile::profiler
