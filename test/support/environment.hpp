// Environment variables that last as long as a scope.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace wavetile::test {

/// Sets an environment variable, or with null unsets it, until the end of the scope.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value) : name_(name) {
        if (const char* old = std::getenv(name)) old_value_ = old;
        set(value);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { set(old_value_ ? old_value_->c_str() : nullptr); }

private:
    void set(const char* value) const {
        if (value != nullptr) {
            setenv(name_, value, 1);
        } else {
            unsetenv(name_);
        }
    }

    const char* name_;
    std::optional<std::string> old_value_;
};

}  // namespace wavetile::test
