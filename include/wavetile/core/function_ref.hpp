// A callable passed by reference, so that host code which takes one need not be a template.
#pragma once

namespace wavetile::detail {

template <class Signature>
class FunctionRef;

template <class Returned, class... Arguments>
class FunctionRef<Returned(Arguments...)> {
public:
    template <class Callable>
    FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
        : callable_(&callable), call_([](const void* erased, Arguments... arguments) -> Returned {
              return (*static_cast<const Callable*>(erased))(arguments...);
          }) {}

    Returned operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

private:
    const void* callable_;
    Returned (*call_)(const void*, Arguments...);
};

}  // namespace wavetile::detail
