// One kernel's arguments as bytes, with a note of where the addresses are. A plan can thus work
// them out once, and move them to each run's tensors.
#pragma once

#include <cstring>
#include <new>

#include "wavetile/core/function_ref.hpp"
#include "wavetile/kernel/arguments.hpp"
#include "wavetile/op/address.hpp"
#include "wavetile/op/contraction.hpp"
#include "wavetile/runtime/backend.hpp"

namespace wavetile::detail {

/// Takes a kernel with its finished arguments and its number of blocks.
using LaunchSink = FunctionRef<Status(const KernelEntry&, const void*, int)>;

inline auto launching_on(Stream stream) {
    return [stream](const KernelEntry& entry, const void* arguments, int blocks) {
        return backend::launch(entry, arguments, blocks, stream);
    };
}

using Companions = Array<Companion, max_companions>;

class LaunchArguments {
public:
    template <class Job>
    Job& start() {
        job_bytes_ = sizeof(Job);
        address_count_ = map_count_ = 0;
        return *new (bytes_) Job{};
    }

    template <class Job>
    const Job& job() const {
        return *std::launder(reinterpret_cast<const Job*>(bytes_));
    }

    /// `field` is a pointer within the job.
    template <class Pointee>
    void note_address(Pointee* const* field) {
        addresses_[address_count_++] = offset_of(static_cast<const void*>(field));
    }

    /// It is encoded at the launch, when the layout's base is a real address.
    void note_map(const TensorMap& field, const TensorMapLayout& layout) {
        maps_[map_count_++] = {.offset = offset_of(&field), .layout = layout};
    }

    WAVETILE_NOINLINE void move_addresses(FunctionRef<const void*(const void*)> moved) {
        for (int i = 0; i < address_count_; ++i) {
            const void* address = nullptr;
            std::memcpy(static_cast<void*>(&address), bytes_ + addresses_[i], sizeof(address));
            address = moved(address);
            std::memcpy(bytes_ + addresses_[i], static_cast<const void*>(&address),
                        sizeof(address));
        }
        for (int i = 0; i < map_count_; ++i) maps_[i].layout.base = moved(maps_[i].layout.base);
    }

    /// Puts the kernel's `Extras` after the job. They start with the companions.
    WAVETILE_NOINLINE void append_extras(const Call& call, const Companions& companions) {
        std::memcpy(bytes_ + job_bytes_, call.extras, call.extras_bytes);
        std::memcpy(bytes_ + job_bytes_, &companions, call.companion_count() * sizeof(Companion));
    }

    WAVETILE_NOINLINE Status launch(const KernelEntry& entry, int blocks, LaunchSink sink) {
#if !defined(WAVETILE_BACKEND_HIP)
        for (int i = 0; i < map_count_; ++i) {
            WAVETILE_TRY(backend::encode(maps_[i].layout,
                                         *reinterpret_cast<TensorMap*>(bytes_ + maps_[i].offset)));
        }
#endif
        return sink(entry, bytes_, blocks);
    }

private:
    struct NotedMap {
        int offset;
        TensorMapLayout layout;
    };

    int offset_of(const void* field) const {
        return static_cast<int>(static_cast<const Byte*>(field) - bytes_);
    }

    alignas(TmaJob) Byte bytes_[max_argument_bytes];
    int job_bytes_ = 0;
    int address_count_ = 0;
    int map_count_ = 0;
    Array<int, 5> addresses_;
    Array<NotedMap, 4> maps_;
};

}  // namespace wavetile::detail
