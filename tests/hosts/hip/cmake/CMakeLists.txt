cmake_minimum_required(VERSION 3.21)
project(sum LANGUAGES CXX HIP)
find_package(hip REQUIRED)

add_library(sum SHARED sum.hip)
add_executable(sum_test sum_test.cpp)
target_link_libraries(sum_test PRIVATE sum hip::host)

enable_testing()
add_test(NAME sum COMMAND sum_test)
