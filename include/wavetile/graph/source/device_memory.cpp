#include "wavetile/graph/device_memory.hpp"

#include "wavetile/runtime/buffer.hpp"
#include "wavetile/runtime/stream.hpp"

namespace wavetile::graph {

static_assert(std::is_same_v<Stream, wavetile::Stream>);

namespace {

Error runtime_error_of(const Status& status) {
    return status ? Error{} : Error{ErrorCode::HIPDNN_BACKEND_ERROR, status.message()};
}

Error copy_when_idle(Stream stream, Status (*copy)(void*, const void*, std::size_t), void* to,
                     const void* from, std::size_t bytes) {
    if (bytes == 0) return {};
    if (to == nullptr || from == nullptr) {
        return {ErrorCode::INVALID_VALUE, "the pointer to the host is null"};
    }
    WAVETILE_GRAPH_TRY(runtime_error_of(synchronize(stream)));
    return runtime_error_of(copy(to, from, bytes));
}

}  // namespace

Error DeviceMemory::allocate(std::size_t bytes) {
    *this = {};
    auto buffer = DeviceBuffer::allocate(bytes);
    if (!buffer) return runtime_error_of(buffer.status());
    const auto owner = std::make_shared<DeviceBuffer>(*std::move(buffer));
    memory_ = std::shared_ptr<void>(owner, owner->data());
    bytes_ = bytes;
    return {};
}

Error DeviceMemory::upload(const void* host, Stream stream) {
    return copy_when_idle(stream, wavetile::detail::backend::upload, data(), host, bytes());
}

Error DeviceMemory::download(void* host, Stream stream) const {
    return copy_when_idle(stream, wavetile::detail::backend::download, host, data(), bytes());
}

}  // namespace wavetile::graph
