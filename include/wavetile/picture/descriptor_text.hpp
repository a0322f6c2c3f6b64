// A descriptor as the expression that would build it.
#pragma once

#include <ostream>
#include <string>

#include "wavetile/tensor/regroup.hpp"
#include "wavetile/tensor/transforms.hpp"

namespace wavetile {

namespace detail {

inline std::string listed(std::initializer_list<std::string> parts, const char* separator = ", ") {
    std::string list;
    for (const std::string& part : parts) list += (list.empty() ? "" : separator) + part;
    return list;
}

inline std::string numeral(Long value) { return std::to_string(value); }

template <class... Axes, int... all>
std::string axes_text(const Tuple<Axes...>& axes, Sequence<all...>) {
    return listed({"axis(" +
                   listed({numeral(get<all>(axes).length), numeral(get<all>(axes).step)}) +
                   ')' ...});
}

template <Descriptor Described, int... all>
std::string lengths_text(const Described& descriptor, Sequence<all...>) {
    return listed({numeral(descriptor.template length<all>())...}, " x ");
}

/// A transform prints as `name<dimension` and then `rest`.
struct StepText {
    const char* name;
    std::string rest;
};

StepText step_text(const auto& /*users_own*/) { return {"transform", ">(...)"}; }

template <class Start, class... Axes>
StepText step_text(const Embed<Start, Axes...>& step) {
    return {
        "embed",
        ">(" + listed({numeral(step.start), axes_text(step.axes, Iota<sizeof...(Axes)>{})}) + ')'};
}

template <class Length, class Before, class After>
StepText step_text(const Pad<Length, Before, After>& step) {
    return {"pad", ">(" + listed({numeral(step.before), numeral(step.after)}) + ')'};
}

template <int chunk, int rows_per_phase, int phases, class Rows, class Columns>
StepText step_text(const Swizzle<chunk, rows_per_phase, phases, Rows, Columns>& /*step*/) {
    return {"swizzle",
            ", {" + listed({numeral(chunk), numeral(rows_per_phase), numeral(phases)}) + "}>()"};
}

template <int... dimensions>
std::string group_text(Dims<dimensions...> /*group*/) {
    return "dims<" + listed({numeral(dimensions)...}) + '>';
}

template <class... Axes>
std::string last_step_text(const Strided<Axes...>& start) {
    return "  strided(" + axes_text(start.axes, Iota<sizeof...(Axes)>{}) + ')';
}

template <class Below, int first, class Mapping>
std::string last_step_text(const Transformed<Below, first, Mapping>& descriptor) {
    const StepText step = step_text(descriptor.mapping);
    return std::string("| ") + step.name + '<' + numeral(first) + step.rest;
}

template <class Below, class... Groups>
std::string last_step_text(const Regrouped<Below, Groups...>& /*descriptor*/) {
    return "| merge(" + listed({group_text(Groups{})...}) + ')';
}

template <class T>
concept LibraryDescriptor = requires(const T& descriptor) { last_step_text(descriptor); };

}  // namespace detail

/// A line for each step, with the lengths that it leaves. Slices, windows and unmerges show as the
/// `embed` that they are, and a permutation as a `merge`.
template <detail::LibraryDescriptor Described>
std::string to_string(const Described& descriptor) {
    std::string text;
    if constexpr (requires { descriptor.below; }) text = to_string(descriptor.below);
    return text + detail::last_step_text(descriptor) + "  // " +
           detail::lengths_text(descriptor, detail::Iota<Described::rank>{}) + '\n';
}

template <detail::LibraryDescriptor Described>
std::ostream& operator<<(std::ostream& out, const Described& descriptor) {
    return out << to_string(descriptor);
}

}  // namespace wavetile
