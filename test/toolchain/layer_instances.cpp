// One instance of each layer kernel, for the GPU compilers to build and for their reports to check.
#include "wavetile/layers.hpp"

namespace wt = wavetile;

#if !defined(ELEMENT)
#define ELEMENT f16
#endif

/// It is never called.
bool run_every_layer() {
    using T = wt::ELEMENT;
    const wt::PoolProblem<2> pooling{};
    return wt::ActivationForward<T, wt::Tanh>::run({}, {}) &&
           wt::ActivationBackward<T, wt::Gelu>::run({}, {}) && wt::Copy<T, wt::f32>::run({}, {}) &&
           wt::Dropout<T>::run({}, {}) && wt::Reduce<T>::run({}, {}) &&
           wt::SoftmaxForward<T>::run({}, {}) && wt::SoftmaxBackward<T>::run({}, {}) &&
           wt::BatchNormForward<T>::run({}, {}) && wt::BatchNormInference<T>::run({}, {}) &&
           wt::BatchNormBackward<T>::run({}, {}) && wt::LayerNormForward<T>::run({}, {}) &&
           wt::LayerNormBackward<T>::run({}, {}) && wt::PoolForward<T>::run(pooling, {}) &&
           wt::PoolBackward<T>::run(pooling, {}) && wt::LrnForward<T>::run({}, {}) &&
           wt::LrnBackward<T>::run({}, {});
}
