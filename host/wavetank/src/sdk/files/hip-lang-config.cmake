# What CMake links into every target that has sources in its HIP language.
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")

if(NOT TARGET hip-lang::device)
  foreach(name amdhip64 host device)
    add_library(hip-lang::${name} INTERFACE IMPORTED)
    set_target_properties(hip-lang::${name} PROPERTIES INTERFACE_LINK_LIBRARIES hip::host)
  endforeach()
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
