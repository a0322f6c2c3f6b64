// How every host function reports failure. Nothing in the library throws.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "wavetile/core/array.hpp"

namespace wavetile {

enum class StatusCode {
    ok,
    invalid_argument,  ///< The problem or a pointer makes no sense, whatever the kernel.
    unsupported,       ///< The problem is valid, but the chosen instance cannot take it.
    no_device,
    out_of_memory,
    runtime_error,  ///< HIP, CUDA or the emulator failed.
};

/// Success, or a sentence that names the cause. Making one does not allocate: the sentence is put
/// together only when `message` asks for it.
class [[nodiscard]] Status {
public:
    /// What fills one `{}` of the sentence. Text must outlive the status.
    struct Detail {
        // NOLINTBEGIN(google-explicit-constructor)
        Detail(const char* words = nullptr) : text(words), number(0) {}
        Detail(Long value) : text(nullptr), number(value) {}
        Detail(int value) : Detail(Long{value}) {}
        // NOLINTEND(google-explicit-constructor)
        const char* text;
        Long number;
    };

    Status() = default;

    WAVETILE_NOINLINE Status(StatusCode code, const char* sentence, Detail first = {},
                             Detail second = {}, Detail third = {}, Detail fourth = {})
        : code_(code), sentence_(sentence), details_{first, second, third, fourth} {}

    WAVETILE_NOINLINE static Status invalid(const char* sentence, Detail first = {},
                                            Detail second = {}, Detail third = {},
                                            Detail fourth = {}) {
        return {StatusCode::invalid_argument, sentence, first, second, third, fourth};
    }
    WAVETILE_NOINLINE static Status unsupported(const char* sentence, Detail first = {},
                                                Detail second = {}, Detail third = {},
                                                Detail fourth = {}) {
        return {StatusCode::unsupported, sentence, first, second, third, fourth};
    }

    bool ok() const { return code_ == StatusCode::ok; }
    explicit operator bool() const { return ok(); }
    StatusCode code() const { return code_; }

    WAVETILE_NOINLINE std::string message() const {
        std::string message;
        const Detail* detail = details_.begin();
        for (const char* next = sentence_; *next != '\0'; ++next) {
            if (next[0] == '{' && next[1] == '}' && detail != details_.end()) {
                message += detail->text != nullptr ? detail->text : std::to_string(detail->number);
                ++detail;
                ++next;
            } else {
                message += *next;
            }
        }
        return message;
    }

private:
    StatusCode code_ = StatusCode::ok;
    const char* sentence_ = "ok";
    Array<Detail, 4> details_{};
};

/// A value, or the status that says why there is none.
template <class T>
class [[nodiscard]] Result {
public:
    // NOLINTBEGIN(google-explicit-constructor): either is returned as it is.
    Result(const T& value) : value_(value) {}
    Result(T&& value) : value_(std::move(value)) {}
    Result(const Status& failure) : status_(failure) {}
    // NOLINTEND(google-explicit-constructor)

    bool ok() const { return value_.has_value(); }
    explicit operator bool() const { return ok(); }
    const Status& status() const { return status_; }

    // NOLINTBEGIN(bugprone-unchecked-optional-access): as with std::optional, the caller checks.
    T& operator*() & { return *value_; }
    const T& operator*() const& { return *value_; }
    T&& operator*() && { return *std::move(value_); }
    T* operator->() { return &*value_; }
    const T* operator->() const { return &*value_; }
    // NOLINTEND(bugprone-unchecked-optional-access)

private:
    Status status_;
    std::optional<T> value_;
};

}  // namespace wavetile

/// Returns from the calling function if `expression` gives a failed status.
#define WAVETILE_TRY(expression)                                                      \
    do {                                                                              \
        if (const ::wavetile::Status tried = (expression); !tried.ok()) return tried; \
    } while (false)
