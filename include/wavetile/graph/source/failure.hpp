// Within the library a failure is an exception. Each public call turns it into an `Error`.
#pragma once

#include <exception>
#include <string>
#include <utility>

#include "wavetile/core/function_ref.hpp"
#include "wavetile/graph/log.hpp"
#include "wavetile/graph/source/labels.hpp"
#include "wavetile/runtime/status.hpp"

namespace wavetile::graph::detail {

using wavetile::detail::FunctionRef;

class Failure : public std::exception {
public:
    explicit Failure(Error cause) : error(std::move(cause)) {}
    const char* what() const noexcept override { return error.err_msg.c_str(); }

    Error error;
};

[[noreturn]] inline void fail(ErrorCode code, std::string message) {
    throw Failure({code, std::move(message)});
}

inline void require(const Error& error) {
    if (error.is_bad()) throw Failure(error);
}

/// For an operation that is being planned or compiled. The caller adds the node's name.
inline void require(const Status& status) {
    if (status) return;
    const bool is_refusal =
        status.code() == StatusCode::unsupported || status.code() == StatusCode::invalid_argument;
    fail(is_refusal ? ErrorCode::GRAPH_NOT_SUPPORTED
                    : ErrorCode::GRAPH_EXECUTION_PLAN_CREATION_FAILED,
         status.message());
}

template <class T>
T require(Result<T> result) {
    require(result.status());
    return *std::move(result);
}

/// Does the work, and gives any failure without logging it.
inline Error attempt(FunctionRef<void()> work) {
    try {
        work();
        return {};
    } catch (const Failure& failure) {
        return failure.error;
    } catch (const std::exception& exception) {
        return {ErrorCode::HIPDNN_BACKEND_ERROR, exception.what()};
    }
}

/// The body of a public call.
inline Error reported(FunctionRef<void()> work) {
    Error error = attempt(work);
    if (error.is_bad()) log_message(LogLevel::error, error.err_msg);
    return error;
}

/// Puts `subject()` before the message of any failure.
template <class Subject, class Work>
void concerning(const Subject& subject, const Work& work) {
    const Error error = attempt(work);
    if (error.is_bad()) fail(error.code, subject() + ": " + error.err_msg);
}

}  // namespace wavetile::graph::detail
