#include "benchmark/layers/layer_cases.hpp"

#include <sstream>

namespace wavetile::profiler {

namespace {

/// `section` is the text of a network's file, and `lengths` its input's n, c, h and w.
struct LayerRecipe {
    const char* name;
    const char* section;
    Array<Long, 4> lengths;
};

constexpr Array<Long, 4> images{128, 256, 56, 56};
/// Windows of 3 at stride 2 fit them exactly, so cuDNN and DNNMark agree on the output's size.
constexpr Array<Long, 4> odd_images{128, 256, 57, 57};
constexpr Array<Long, 4> short_rows{131072, 768, 1, 1};
constexpr Array<Long, 4> long_rows{12288, 8192, 1, 1};

constexpr LayerRecipe layer_recipes[] = {
    {"copy", "[Bypass]", images},
    {"relu", "[Activation]", images},
    {"tanh", "[Activation]\nactivation_mode=tanh", images},
    {"dropout", "[Dropout]", images},
    {"max-pool-3", "[Pooling]", odd_images},
    {"max-pool-2", "[Pooling]\nkernel_size=2", images},
    {"average-pool-2", "[Pooling]\npool_mode=avg\nkernel_size=2", images},
    {"lrn", "[LRN]", images},
    {"batch-norm-56", "[BatchNorm]\nbatchnorm_mode=spatial", images},
    {"batch-norm-14", "[BatchNorm]\nbatchnorm_mode=spatial", {512, 1024, 14, 14}},
    {"softmax-channels", "[Softmax]", images},
    {"softmax-768", "[Softmax]", short_rows},
    {"softmax-8192", "[Softmax]", long_rows},
    {"layer-norm-768", "[LayerNorm]", short_rows},
    {"layer-norm-8192", "[LayerNorm]", long_rows},
    {"rms-norm-8192", "[LayerNorm]\nlayernorm_mode=rms", long_rows}};

}  // namespace

std::vector<LayerCase> layer_cases(std::optional<Long> batch) {
    std::vector<LayerCase> cases;
    for (const auto& [name, section, lengths] : layer_recipes) {
        for (const ChannelOrder order : {Nchw::order, Nhwc::order}) {
            const bool has_pixels = lengths[2] > 1;
            if (order == Nhwc::order && !has_pixels) continue;
            std::istringstream text(section);
            const net::ReadingOptions options{{{'N', batch.value_or(lengths[0])},
                                               {'C', lengths[1]},
                                               {'H', lengths[2]},
                                               {'W', lengths[3]}},
                                              order};
            const net::Layer layer = net::read_network(text, name, options).front();
            const char* const layout = !has_pixels ? "" : order == Nchw::order ? "/nchw" : "/nhwc";
            for (const char* type : {"f16", "f32"}) {
                cases.push_back({std::string(name) + '/' + type + layout, type, order, layer});
            }
        }
    }
    return cases;
}

}  // namespace wavetile::profiler
