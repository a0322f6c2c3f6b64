// A solution is an instance with a way of splitting the reduction. Its name is the instance's,
// followed by "+splitk4", "+streamk", "+auto" (each of several GEMMs as the planner sees fit) or
// nothing.
#pragma once

#include <cstdlib>
#include <string>

#include "wavetile/op/plan_types.hpp"
#include "wavetile/runtime/kept_text.hpp"

namespace wavetile::detail {

struct SolutionName {
    std::string instance;
    Split split = Split::none;
    int parts = 0;

    WAVETILE_NOINLINE std::string text() const {
        if (split == Split::none) return instance;
        if (split == Split::split_k) return instance + "+splitk" + std::to_string(parts);
        return instance + (split == Split::stream_k ? "+streamk" : "+auto");
    }

    WAVETILE_NOINLINE static Result<SolutionName> parse(const std::string& name) {
        SolutionName solution{.instance = name.substr(0, name.find('+'))};
        const std::size_t digits = name.find_last_not_of("0123456789") + 1;
        const Long parts = std::strtoll(name.c_str() + digits, nullptr, 10);
        for (const Split split : {Split::none, Split::split_k, Split::stream_k, Split::automatic}) {
            solution.split = split;
            solution.parts = split == Split::split_k ? static_cast<int>(max<Long>(parts, 1)) : 0;
            if (solution.text() == name) return solution;
        }
        return Status::invalid(
            "the solution {} does not end in +splitk and a count, +streamk or +auto", kept(name));
    }
};

}  // namespace wavetile::detail
