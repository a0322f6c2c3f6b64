// An epilogue that a program has only as text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wavetile/kernel/arguments.hpp"
#include "wavetile/op/epilogue_input.hpp"
#include "wavetile/op/epilogue_text.hpp"
#include "wavetile/tune/element_kind.hpp"

namespace wavetile {

/// The compiler checks the last three fields against the source.
struct OnlineEpilogue {
    /// A type that `source` defines, or one of the library's, with its namespace.
    std::string type = "wavetile::Identity";
    /// It may use the library's device headers, and no others.
    std::string source{};
    /// The element types of its further tensors, by name.
    std::vector<std::string> inputs{};
    bool wants_where = false;
    /// The size of its members, which each run supplies. 0 if it has none.
    int state_bytes = 0;
};

/// Any of `per_channel(bias)`, `like_output(z)` and so on.
struct OnlineInput {
    OnlineInput() = default;
    template <Number T>
    OnlineInput(const EpilogueInput<T>& input)  // NOLINT(google-explicit-constructor)
        : source(input.source) {}

    /// For `TuneOptions::inputs`, which need no data. With no strides it is laid out like the
    /// output.
    static OnlineInput of_layout(int element_bytes, const std::optional<InputStrides>& strides) {
        OnlineInput input;
        input.source = {.element_bytes = element_bytes, .is_like_output = !strides};
        if (strides) input.source.strides = {strides->batch, strides->row, strides->column};
        return input;
    }

    /// For elements whose type is a value too. With no data it is absent.
    static OnlineInput of_bytes(const void* data, int element_bytes,
                                const std::optional<InputStrides>& strides) {
        OnlineInput input = of_layout(element_bytes, data == nullptr ? InputStrides{} : strides);
        input.source.data = data;
        input.source.is_absent = data == nullptr;
        return input;
    }

    detail::InputSource source;
};

namespace detail {

inline constexpr int most_state_bytes = 256;

/// Where an epilogue's members lie in a kernel's `Extras`, which has room for at least one
/// companion.
constexpr int state_offset(int companions) {
    return max(companions, 1) * static_cast<int>(sizeof(Companion));
}

/// The source of an `Inputs` of the library's types with these names.
inline std::string inputs_text(const std::vector<std::string>& types) {
    std::string list;
    for (const std::string& type : types) {
        list += (list.empty() ? "wavetile::" : ", wavetile::") + type;
    }
    return "wavetile::Inputs<" + list + ">";
}

inline Result<EpilogueText> checked_text_of(const OnlineEpilogue& epilogue,
                                            const ElementKind& input, const ElementKind& output) {
    if (epilogue.inputs.size() > max_epilogue_inputs) {
        return Status::invalid("the epilogue has {} inputs, but may have at most {}",
                               static_cast<Long>(epilogue.inputs.size()), max_epilogue_inputs);
    }
    if (!is_within(epilogue.state_bytes, most_state_bytes + 1)) {
        return Status::invalid("state_bytes is {}, but must be from 0 to {}", epilogue.state_bytes,
                               most_state_bytes);
    }
    for (const std::string& name : epilogue.inputs) WAVETILE_TRY(element_kind_named(name).status());
    EpilogueText text{.type = epilogue.type, .source = epilogue.source};
    if (text.type == OnlineEpilogue{}.type && text.source.empty() && epilogue.inputs.empty() &&
        !epilogue.wants_where && epilogue.state_bytes == 0) {
        return text;
    }
    const auto check = [&](const std::string& condition, const char* field) {
        text.source += "\nstatic_assert(" + condition +
                       ", \"the epilogue's source disagrees with its " + field + "\");";
    };
    const std::string& type = epilogue.type;
    const std::string traits = "wavetile::detail::EpilogueTraits<" + type +
                               ", wavetile::" + input.sum + ", wavetile::" + output.storage + ">";
    check("wavetile::OneOf<" + traits + "::Inputs, " + inputs_text(epilogue.inputs) + ">",
          "inputs");
    check((epilogue.wants_where ? "" : "!") + traits + "::wants_where", "wants_where");
    check("alignof(" + type + ") <= 8 && (__is_empty(" + type + ") ? 0 : sizeof(" + type +
              ")) == " + std::to_string(epilogue.state_bytes),
          "state_bytes");
    return text;
}

}  // namespace detail

}  // namespace wavetile
