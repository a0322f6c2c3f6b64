// A descriptor of cuDNN's graph API: an object that is made by setting numbered attributes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "benchmark/peer/cudnn_api.hpp"

namespace wavetile::profiler {

/// Copies share one object. It keeps alive the descriptors that it refers to, as cuDNN requires.
class CudnnDescriptor {
public:
    using Name = cudnnBackendAttributeName_t;
    using Type = cudnnBackendAttributeType_t;

    explicit CudnnDescriptor(cudnnBackendDescriptorType_t kind) : kind_(kind) {
        check_cudnn(cudnnBackendCreateDescriptor(kind, &state_->handle), "creating a descriptor");
    }

    cudnnBackendDescriptor_t handle() const { return state_->handle; }

    template <class T>
    CudnnDescriptor& set(Name name, Type type, const std::vector<T>& values) {
        return write(name, type, std::ssize(values), static_cast<const void*>(values.data()));
    }
    template <class T>
    CudnnDescriptor& set(Name name, Type type, T value) {
        return write(name, type, 1, static_cast<const void*>(&value));
    }
    CudnnDescriptor& set(Name name, const CudnnSizes& values) {
        return set(name, CUDNN_TYPE_INT64, values);
    }
    CudnnDescriptor& set(Name name, std::int64_t value) {
        return set(name, CUDNN_TYPE_INT64, value);
    }
    CudnnDescriptor& set(Name name, const std::vector<CudnnDescriptor>& parts) {
        std::vector<cudnnBackendDescriptor_t> handles;
        for (const CudnnDescriptor& part : parts) {
            state_->needed.push_back(part.state_);
            handles.push_back(part.handle());
        }
        return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles);
    }
    CudnnDescriptor& set(Name name, const CudnnDescriptor& part) {
        return set(name, std::vector<CudnnDescriptor>(1, part));
    }

    CudnnDescriptor finalized() const {
        check_cudnn(cudnnBackendFinalize(handle()),
                    "finalising a descriptor of kind " + std::to_string(kind_));
        return *this;
    }

    template <class T = std::int64_t>
    T get(Name name, Type type = CUDNN_TYPE_INT64) const {
        T value{};
        read(name, type, 1, &value);
        return value;
    }

    template <class T>
    std::vector<T> list(Name name, Type type, std::int64_t most) const {
        std::vector<T> values(most);
        values.resize(min(read(name, type, most, values.data()), most));
        return values;
    }

    /// How many descriptors an attribute holds.
    std::int64_t count(Name name) const {
        return read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, nullptr);
    }

    /// cuDNN fills descriptors that the caller has created.
    std::vector<CudnnDescriptor> parts(Name name, cudnnBackendDescriptorType_t kind,
                                       std::int64_t most) const {
        std::vector<CudnnDescriptor> found;
        if (most == 0) return found;
        std::vector<cudnnBackendDescriptor_t> handles(most);
        for (cudnnBackendDescriptor_t& blank : handles) {
            blank = found.emplace_back(kind).handle();
            found.back().state_->needed.push_back(state_);
        }
        const auto filled =
            read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, most, static_cast<void*>(handles.data()));
        found.erase(found.begin() + min(filled, most), found.end());
        return found;
    }

private:
    struct State {
        State() = default;
        State(const State&) = delete;
        State& operator=(const State&) = delete;
        ~State() {
            if (handle != nullptr) cudnnBackendDestroyDescriptor(handle);
        }
        cudnnBackendDescriptor_t handle = nullptr;
        std::vector<std::shared_ptr<State>> needed;
    };

    CudnnDescriptor& write(Name name, Type type, std::int64_t count, const void* values) {
        check_cudnn(cudnnBackendSetAttribute(handle(), name, type, count, values),
                    "setting attribute " + std::to_string(name));
        return *this;
    }

    std::int64_t read(Name name, Type type, std::int64_t most, void* values) const {
        std::int64_t count = 0;
        check_cudnn(cudnnBackendGetAttribute(handle(), name, type, most, &count, values),
                    "reading attribute " + std::to_string(name));
        return count;
    }

    cudnnBackendDescriptorType_t kind_;
    std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace wavetile::profiler
