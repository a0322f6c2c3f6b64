// The stacks and context switches that let every lane run the kernel's source as it is.
#pragma once

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#include "wavetile/core/traits.hpp"

#if defined(__SANITIZE_ADDRESS__)
#define WAVETILE_ADDRESS_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WAVETILE_ADDRESS_SANITIZER 1
#endif
#endif
#if defined(WAVETILE_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace wavetile::detail::emulator {

/// One fiber's stack, with room for a guard page below it.
class Stack {
public:
    explicit Stack(bool has_guard) {
        void* memory = mmap(nullptr, guard_bytes + bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (memory == MAP_FAILED) return;
        if (has_guard) mprotect(memory, guard_bytes, PROT_NONE);
        bottom_ = static_cast<Byte*>(memory) + guard_bytes;
    }
    Stack(const Stack&) = delete;
    Stack& operator=(const Stack&) = delete;
    ~Stack() {
        if (bottom_ != nullptr) munmap(bottom_ - guard_bytes, guard_bytes + bytes);
    }

    /// Null if the system had no memory.
    Byte* bottom() const { return bottom_; }

    /// Tells AddressSanitizer that the frames which were left so near the top are gone.
    void forget_frames([[maybe_unused]] std::size_t depth) const {
#if defined(WAVETILE_ADDRESS_SANITIZER)
        __asan_unpoison_memory_region(bottom_ + bytes - depth, depth);
#endif
    }

    /// Pages are mapped only as they are touched, so the generous size costs nothing.
    static constexpr std::size_t bytes = std::size_t{256} * 1024;

private:
    static constexpr std::size_t guard_bytes = 4096;
    Byte* bottom_ = nullptr;
};

/// Built on Boost.Context's lowest layer. Its `fiber` class unwinds an abandoned stack with an
/// exception, and has no AddressSanitizer annotations in the builds that distributions ship.
class Fiber {
public:
    /// `function` must end with `leave_for`. A fiber that is never started stands for the thread.
    void start(const Stack& stack, int stagger, void (*function)()) {
        // Stacks that all began at a page boundary would fight over the same cache sets.
        const std::size_t size = Stack::bytes - static_cast<std::size_t>(stagger) % 64 * 64;
        bottom_ = stack.bottom();
        size_ = size;
        function_ = function;
        // The last lane left from its outermost frames, which lie within this, stagger and all.
        stack.forget_frames(std::size_t{8} * 1024);
        context_ = boost::context::detail::make_fcontext(stack.bottom() + size, size, enter);
    }

    /// Called on this fiber; returns when some fiber switches back.
    void switch_to(Fiber& next) {
        void* fake_stack = nullptr;
        announce(&fake_stack, next);
        arrive(fake_stack, boost::context::detail::jump_fcontext(next.context_, &hand_over(next)));
    }

    /// Called on this fiber, which never runs again. It is not `[[noreturn]]`, for which
    /// AddressSanitizer would make a system call at the end of every lane.
    void leave_for(Fiber& next) {
        announce(nullptr, next);
        boost::context::detail::jump_fcontext(next.context_, &hand_over(next));
    }

private:
    Fiber& hand_over(Fiber& next) {
        successor_ = &next;
        return *this;
    }

    static void enter(boost::context::detail::transfer_t transfer) {
        arrive(nullptr, transfer);
        static_cast<Fiber*>(transfer.data)->successor_->function_();
    }

    static void announce([[maybe_unused]] void** fake_stack, [[maybe_unused]] const Fiber& next) {
#if defined(WAVETILE_ADDRESS_SANITIZER)
        __sanitizer_start_switch_fiber(fake_stack, next.bottom_, next.size_);
#endif
    }

    static void arrive([[maybe_unused]] void* fake_stack,
                       boost::context::detail::transfer_t transfer) {
        Fiber& previous = *static_cast<Fiber*>(transfer.data);
        previous.context_ = transfer.fctx;
#if defined(WAVETILE_ADDRESS_SANITIZER)
        // This is also how the thread's own stack comes to be known.
        __sanitizer_finish_switch_fiber(fake_stack, &previous.bottom_, &previous.size_);
#endif
    }

    boost::context::detail::fcontext_t context_ = nullptr;
    Fiber* successor_ = nullptr;
    void (*function_)() = nullptr;
    const void* bottom_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace wavetile::detail::emulator
