#include "wavetile/graph/source/workspace_layout.hpp"

#include <map>

#include "wavetile/graph/elements.hpp"

namespace wavetile::graph::detail {

WorkspaceLayout lay_out_workspace(const Program& program, const std::vector<Kernel>& kernels) {
    std::vector<std::size_t> last_use(program.values.size());
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        for (const ValueId id : kernels[index].inputs()) last_use[id] = index;
    }
    const auto bytes_of = [&](ValueId id) {
        constexpr Long cache_line = 256;
        const Value& value = program.values[id];
        return round_up(value.shape.span() * element_bytes(value.type), cache_line);
    };

    WorkspaceLayout layout{.offsets = std::vector<Long>(program.values.size(), -1)};
    // By offset.
    std::map<Long, ValueId> alive;
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        std::erase_if(alive, [&](const auto& entry) { return last_use[entry.second] < index; });
        for (const ValueId id : kernels[index].outputs) {
            if (program.values[id].storage != Storage::workspace) continue;
            // The first gap that is large enough.
            Long offset = 0;
            for (const auto& [start, other] : alive) {
                if (start - offset >= bytes_of(id)) break;
                offset = start + bytes_of(other);
            }
            alive.emplace(offset, id);
            layout.offsets[id] = offset;
            layout.bytes = max(layout.bytes, offset + bytes_of(id));
        }
    }
    return layout;
}

}  // namespace wavetile::graph::detail
