// Streams, and timing the work on them.
#pragma once

#include <utility>

#include "wavetile/runtime/backend.hpp"

namespace wavetile {

inline Status synchronize(Stream stream) { return detail::backend::wait_for(stream); }

namespace detail {

/// Owns one of the runtime's streams or events.
template <class Handle>
class Owned {
public:
    static Result<Owned> create() {
        Owned owned;
        WAVETILE_TRY(backend::create(owned.handle_));
        return owned;
    }

    Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
    Owned& operator=(Owned&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Owned() {
        if (handle_ != nullptr) backend::destroy(handle_);
    }

    Handle get() const { return handle_; }

private:
    Owned() = default;
    Handle handle_ = nullptr;
};

}  // namespace detail

/// A new stream, for code that should not name a runtime. `get()` gives the `Stream`.
using OwnedStream = detail::Owned<Stream>;

/// The time on the device between two points of a stream.
class Timer {
public:
    static Result<Timer> create() {
        auto start = Event::create();
        if (!start) return start.status();
        auto stop = Event::create();
        if (!stop) return stop.status();
        return Timer(*std::move(start), *std::move(stop));
    }

    Status start(Stream stream) { return detail::backend::record(start_.get(), stream); }
    Status stop(Stream stream) { return detail::backend::record(stop_.get(), stream); }
    /// Waits for the stream to reach `stop`.
    Result<double> milliseconds() const {
        return detail::backend::milliseconds_between(start_.get(), stop_.get());
    }

private:
    using Event = detail::Owned<detail::backend::Event>;
    Timer(Event start, Event stop) : start_(std::move(start)), stop_(std::move(stop)) {}
    Event start_;
    Event stop_;
};

}  // namespace wavetile
