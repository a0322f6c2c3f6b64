// The element types by name, for operations whose types are known only while the program runs.
#pragma once

#include <array>
#include <string>

#include "wavetile/op/instance/arithmetic.hpp"
#include "wavetile/runtime/kept_text.hpp"
#include "wavetile/runtime/status.hpp"

namespace wavetile::detail {

struct ElementKind {
    NumberFacts facts;
    /// The name of the type that holds it in memory, and of the one that its products are added in.
    const char* storage;
    const char* sum;
    Arithmetic (*arithmetic)(Target, Multiply);
    double (*load)(const void* data, Long offset);
    /// The value must be within the type's range.
    void (*store)(void* data, Long offset, float value);
};

template <Number T>
inline constexpr ElementKind element_kind{
    .facts = number_facts<T>,
    .storage = number_facts<StorageOf<T>>.name,
    .sum = number_facts<SumOf<T>>.name,
    .arithmetic = arithmetic_of<T>,
    .load = [](const void* data, Long offset) -> double {
        return static_cast<SumOf<T>>(static_cast<const StorageOf<T>*>(data)[offset]);
    },
    .store =
        [](void* data, Long offset, float value) {
            static_cast<StorageOf<T>*>(data)[offset] = static_cast<StorageOf<T>>(value);
        }};

inline Result<const ElementKind*> element_kind_named(const std::string& name) {
    constexpr auto kinds = []<class... Types>(NumberList<Types...>) {
        return std::array{&element_kind<Types>...};
    }(AllNumbers{});
    for (const ElementKind* kind : kinds) {
        if (name == kind->facts.name) return kind;
    }
    return Status::invalid("there is no element type named \"{}\"", kept(name));
}

/// An output is only stored, so `tf32` means `f32` there.
inline Result<const ElementKind*> output_kind_named(const std::string& name) {
    const auto kind = element_kind_named(name);
    if (!kind) return kind.status();
    return element_kind_named((*kind)->storage);
}

inline const ElementKind& kind_of(const NumberFacts& facts) {
    return **element_kind_named(facts.name);
}

}  // namespace wavetile::detail
