# cuDNN and cuBLASLt as the benchmark's peer. Their Python wheels have only the versioned names.
find_path(CUDNN_INCLUDE_DIR cudnn.h
  HINTS ENV CUDNN_ROOT ${CUDNN_ROOT} ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9
  HINTS ENV CUDNN_ROOT ${CUDNN_ROOT} ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib lib64)
find_path(CUBLASLT_INCLUDE_DIR cublasLt.h
  HINTS ENV CUBLAS_ROOT ${CUBLAS_ROOT} ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
find_library(CUBLASLT_LIBRARY NAMES cublasLt libcublasLt.so.${CUDAToolkit_VERSION_MAJOR}
  HINTS ENV CUBLAS_ROOT ${CUBLAS_ROOT} ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib lib64)
find_library(CUBLAS_LIBRARY NAMES cublas libcublas.so.${CUDAToolkit_VERSION_MAJOR}
  HINTS ENV CUBLAS_ROOT ${CUBLAS_ROOT} ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib lib64)
if(NOT CUDNN_INCLUDE_DIR OR NOT CUDNN_LIBRARY OR NOT CUBLASLT_INCLUDE_DIR OR NOT CUBLASLT_LIBRARY
   OR NOT CUBLAS_LIBRARY)
  message(STATUS "wavetile-benchmark will have no peer: that needs cuDNN (CUDNN_ROOT) and "
                 "cuBLAS with cuBLASLt (CUBLAS_ROOT)")
  return()
endif()

add_library(wavetile_peer STATIC
  choices.cpp cublaslt.cpp cudnn.cpp cudnn_backend.cpp cudnn_legacy.cpp nvidia_peer.cpp search.cpp)
target_include_directories(wavetile_peer SYSTEM PRIVATE
  "${CUDNN_INCLUDE_DIR}" "${CUBLASLT_INCLUDE_DIR}")
target_link_libraries(wavetile_peer PRIVATE
  wavetile_bench "${CUDNN_LIBRARY}" "${CUBLASLT_LIBRARY}" "${CUBLAS_LIBRARY}")
wavetile_unity_build(wavetile_peer)
wavetile_warnings(wavetile_peer)
