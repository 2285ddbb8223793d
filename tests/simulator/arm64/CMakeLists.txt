add_shell_test(${CMAKE_CURRENT_SOURCE_DIR}/emulated.slow.sh)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_executable(arm64-accesses accesses.c ${PROJECT_SOURCE_DIR}/simulator/runtime/host/processor_arm64.c)
  target_compile_options(arm64-accesses PRIVATE -march=armv8.4-a)
  target_link_libraries(arm64-accesses PRIVATE base)
  add_test(NAME arm64.accesses COMMAND arm64-accesses)
  set_tests_properties(arm64.accesses PROPERTIES SKIP_RETURN_CODE 77)
endif()
