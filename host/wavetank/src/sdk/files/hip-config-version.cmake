# Any version is offered: what a project needs and the headers lack, the compiler names.
execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/../../../bin/hipconfig" --version OUTPUT_VARIABLE PACKAGE_VERSION)
set(PACKAGE_VERSION_COMPATIBLE TRUE)
