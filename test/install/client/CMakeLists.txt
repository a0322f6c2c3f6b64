# Programs as their owners would write them for hipDNN, for cuDNN's front end and for wavetile.
cmake_minimum_required(VERSION 3.22)
project(client LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(hipdnn_frontend CONFIG REQUIRED)
add_executable(hipdnn_client hipdnn_client.cpp)
target_link_libraries(hipdnn_client PRIVATE hipdnn_frontend)

find_package(cudnn_frontend CONFIG REQUIRED)
add_executable(cudnn_client cudnn_client.cpp)
target_link_libraries(cudnn_client PRIVATE cudnn_frontend)

foreach(program hipdnn_client cudnn_client)
  target_compile_definitions(${program} PRIVATE WANTED_STANDARD=201703L)
endforeach()

find_package(wavetile CONFIG REQUIRED COMPONENTS tune graph)
if(WAVETILE_RESOLVED_BACKEND STREQUAL "cuda")
  enable_language(CUDA)
endif()
add_executable(templates_client)
wavetile_kernel_sources(templates_client templates_client.cpp)
target_link_libraries(templates_client PRIVATE wavetile::wavetile)
target_compile_options(templates_client PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>")
