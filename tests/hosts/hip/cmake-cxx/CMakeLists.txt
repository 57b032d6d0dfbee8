# The two ways to build kernels from before CMake had a HIP language.
cmake_minimum_required(VERSION 3.21)
project(sum LANGUAGES CXX)
find_package(hip REQUIRED)
find_package(HIP MODULE REQUIRED)

set_source_files_properties(../cmake/sum.hip PROPERTIES LANGUAGE CXX)
add_executable(with_target ../cmake/sum.hip ../cmake/sum_test.cpp)
target_link_libraries(with_target hip::device)

hip_add_executable(with_macro ../cmake/sum.hip ../cmake/sum_test.cpp HIPCC_OPTIONS --offload-arch=gfx90a -O1)
