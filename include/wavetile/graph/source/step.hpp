// A kernel of a plan, bound to one of the library's operations.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "wavetile/graph/elements.hpp"
#include "wavetile/graph/source/engine.hpp"
#include "wavetile/graph/source/workspace_layout.hpp"
#include "wavetile/op/plan_types.hpp"

namespace wavetile::graph::detail {

/// Where the values are, for one run.
struct Binding {
    const Program& program;
    const WorkspaceLayout& layout;
    Pointers pointers;
    Byte* workspace;
    Stream stream;

    template <class T = void>
    T* address(ValueId id) const {
        if (id == no_value || program.values[id].storage == Storage::coordinate) return nullptr;
        const Long offset = layout.offsets[id];
        void* const found = offset < 0 ? pointers(program.values[id].uid) : at(offset);
        return static_cast<T*>(found);
    }

    double scalar(ValueId id) const {
        const Value& value = program.values[id];
        return value.storage == Storage::constant ? value.constant
                                                  : load_element(value.type, pointers(value.uid));
    }

    /// The scratch memory follows the values in the workspace. Every step uses the same.
    Workspace scratch(std::size_t bytes) const {
        return bytes == 0 ? Workspace{} : Workspace(at(layout.bytes), bytes);
    }

private:
    void* at(Long offset) const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): in a rehearsal there is no such memory.
        return reinterpret_cast<void*>(reinterpret_cast<Long>(workspace) + offset);
    }
};

/// Compiles and launches one kernel. Its program and its kernel must outlive it.
class Step {
public:
    struct Facts {
        std::string name{};
        std::size_t scratch_bytes = 0;
        int lds_bytes = 0;
        double cycles = 0;
    };

    virtual ~Step() = default;

    const Facts& facts() const { return facts_; }

    /// Compiles all that `run` will need for pointers that are aligned like the stand-ins, and
    /// gives the number of launches.
    virtual int build(const Binding& stand_ins) = 0;
    virtual Status run(const Binding& binding) const = 0;

protected:
    Facts facts_;
};

/// How the solution of a convolution or a matmul is picked. The first that applies counts.
struct ProductChoices {
    /// From a plan that was stored.
    std::string solution{};
    /// It is ignored for a product that the instance cannot take.
    std::string instance{};
    /// 0 leaves the split to the cost model.
    int split_parts = 0;
    bool takes_general_kernel = false;
    bool tunes = false;
    bool uses_stored_result = false;
    /// How many better instances are passed over.
    int rank = 0;
};

/// `room` limits a step's scratch.
std::unique_ptr<Step> product_step(const Program& program, const Kernel& kernel,
                                   const ProductChoices& choices, std::size_t room);
std::unique_ptr<Step> layer_step(const Program& program, const Kernel& kernel, std::size_t room);

/// The names of the instances that can take this kernel's product.
std::vector<std::string> instances_for(const Program& program, const Kernel& kernel);

}  // namespace wavetile::graph::detail
