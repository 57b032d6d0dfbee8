# Builds a project's HIP code for `wavetank exec`: cmake --toolchain SDK/toolchain.cmake
set(WAVETANK_SDK "${CMAKE_CURRENT_LIST_DIR}")

set(CMAKE_HIP_COMPILER "${WAVETANK_SDK}/bin/clang++")
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${WAVETANK_SDK}")
set(CMAKE_HIP_PLATFORM amd)
# Projects that link `hip::device` compile their kernels as C++.
if(NOT DEFINED CMAKE_CXX_COMPILER)
  set(CMAKE_CXX_COMPILER "${WAVETANK_SDK}/bin/clang++")
endif()

# These outrank the /opt/rocm that many projects name.
set(hip_DIR "${WAVETANK_SDK}/lib/cmake/hip" CACHE PATH "HIP's package")
set(HIP_DIR "${hip_DIR}" CACHE PATH "HIP's package")
list(PREPEND CMAKE_PREFIX_PATH "${WAVETANK_SDK}")
list(PREPEND CMAKE_MODULE_PATH "${hip_DIR}")
