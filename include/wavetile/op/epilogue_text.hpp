// An epilogue as source code, for the online compiler.
#pragma once

#include <string>

#include "wavetile/kernel/epilogue/epilogue.hpp"

/// Defines the epilogue `struct Name { ... }` and keeps its text, so that it can be fused into
/// kernels that are compiled while the program runs. The body may use only the library's device
/// headers.
#define WAVETILE_EPILOGUE(Name, ...)                                                  \
    struct Name {                                                                     \
        using WithSource = Name;                                                      \
        static constexpr const char* source_name = #Name;                             \
        static constexpr const char* source = "struct " #Name " {" #__VA_ARGS__ "};"; \
        __VA_ARGS__                                                                   \
    }

namespace wavetile {

template <class T>
struct Add;
template <class Scalar>
struct Scale;
template <class T>
struct ScaleBy;
template <class Scalar, class T>
struct AlphaBeta;
template <class Scalar>
struct Clamp;
struct Relu;
struct Gelu;
struct Silu;
struct LeakyRelu;
struct Elu;
struct Sigmoid;
struct Tanh;
struct Softplus;
template <class... Stages>
class Chain;

namespace detail {

struct EpilogueText {
    std::string type;
    /// The definitions of the user's types in it.
    std::string source;
    /// False if it has a type whose text is not known.
    bool is_whole = true;

    /// Writes `wavetile::name<Arguments...>`.
    template <class... Arguments>
    void spell_as(const char* name) {
        type.append("wavetile::").append(name);
        [[maybe_unused]] const char* separator = "<";
        ((type += separator, spell(static_cast<Arguments*>(nullptr)), separator = ", "), ...);
        if (sizeof...(Arguments) > 0) type += '>';
    }

    template <class T>
    void spell(T* /*tag*/) {
        if constexpr (Number<T>) {
            spell_as(number_facts<T>.name);
        } else if constexpr (requires { requires OneOf<typename T::WithSource, T>; }) {
            type += T::source_name;
            if (source.find(T::source) == std::string::npos) source.append(T::source).append("\n");
        } else {
            is_whole = false;
        }
    }
    void spell(SameAsOutput* /*tag*/) { spell_as("SameAsOutput"); }
    void spell(Identity* /*tag*/) { spell_as("Identity"); }
    void spell(Relu* /*tag*/) { spell_as("Relu"); }
    void spell(Gelu* /*tag*/) { spell_as("Gelu"); }
    void spell(Silu* /*tag*/) { spell_as("Silu"); }
    void spell(LeakyRelu* /*tag*/) { spell_as("LeakyRelu"); }
    void spell(Elu* /*tag*/) { spell_as("Elu"); }
    void spell(Sigmoid* /*tag*/) { spell_as("Sigmoid"); }
    void spell(Tanh* /*tag*/) { spell_as("Tanh"); }
    void spell(Softplus* /*tag*/) { spell_as("Softplus"); }
    template <class T>
    void spell(Add<T>* /*tag*/) {
        spell_as<T>("Add");
    }
    template <class Scalar>
    void spell(Scale<Scalar>* /*tag*/) {
        spell_as<Scalar>("Scale");
    }
    template <class T>
    void spell(ScaleBy<T>* /*tag*/) {
        spell_as<T>("ScaleBy");
    }
    template <class Scalar, class T>
    void spell(AlphaBeta<Scalar, T>* /*tag*/) {
        spell_as<Scalar, T>("AlphaBeta");
    }
    template <class Scalar>
    void spell(Clamp<Scalar>* /*tag*/) {
        spell_as<Scalar>("Clamp");
    }
    template <class... Stages>
    void spell(Chain<Stages...>* /*tag*/) {
        spell_as<Stages...>("Chain");
    }
};

template <class Functor>
EpilogueText text_of() {
    EpilogueText text;
    text.spell(static_cast<Functor*>(nullptr));
    return text;
}

}  // namespace detail

}  // namespace wavetile
