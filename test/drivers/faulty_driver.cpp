// The GEMM driver with a broken stand-in for its kernels. The algorithm number picks the fault.
// Its result is right only for init 1, where every element of the product is K.
#include <cmath>
#include <vector>

#include "drivers/drivers.hpp"
#include "faults.hpp"

#if defined(WAVETILE_BACKEND_EMULATOR)
#include "wavetile/arch/memory.hpp"
#include "wavetile/runtime/launch.hpp"
#endif

namespace wavetile::profiler {
namespace {

using test::Fault;

#if defined(WAVETILE_BACKEND_EMULATOR)
struct RacingKernel {
    using Arguments = int;
    static constexpr int threads = 64;
    static constexpr int lds_bytes = 16;
    static constexpr bool runs_on(Target /*target*/) { return true; }
    static void run(int /*unused*/, Byte* lds) {
        arch::store<arch::Space::lds>(lds, Vector<Byte, 4>{});
    }
};
#endif

Status write_product(const GemmProblem& problem, Fault fault, void* output) {
    std::vector<f32> product(problem.m * problem.n, static_cast<f32>(problem.k));
    switch (fault) {
        case Fault::none: break;
        case Fault::wrong_element: product.back() += 1; break;
        case Fault::nan: product.back() = NAN; break;
        case Fault::unwritten_element: product.pop_back(); break;
        case Fault::failed_launch: return {StatusCode::runtime_error, "the launch failed"};
        case Fault::race:
#if defined(WAVETILE_BACKEND_EMULATOR)
            WAVETILE_TRY(launch<RacingKernel>(0, 1));
#endif
            break;
    }
    return wavetile::detail::backend::upload(output, product.data(), product.size() * sizeof(f32));
}

Result<AnyPlan> plan_fault(const GemmProblem& problem, int algorithm,
                           const PlanOptions& /*options*/) {
    return AnyPlan{
        .run = [=](const Pointers& pointers, Workspace /*workspace*/, Stream /*stream*/) {
            return write_product(problem, static_cast<Fault>(algorithm), pointers.output);
        }};
}

}  // namespace
}  // namespace wavetile::profiler

int main(int argc, char** argv) {
    namespace profiler = wavetile::profiler;
    const auto* type = &wavetile::reference::element_type<float>;
    return profiler::run_gemm_driver(
        {{.types = {.input = type, .output = type}, .plan = profiler::plan_fault}},
        profiler::Words(argv, argc));
}
