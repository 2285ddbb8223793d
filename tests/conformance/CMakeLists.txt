# README.md here says what the recordings are and how to make them again.
add_library(conformance_recording STATIC recording.c)
target_link_libraries(conformance_recording PUBLIC m)
add_executable(conformance-compare compare.c)
target_link_libraries(conformance-compare PRIVATE conformance_recording)
add_executable(conformance-alu alu.c)
target_link_libraries(conformance-alu PRIVATE conformance_recording simulator_core)

add_test(NAME conformance.alu COMMAND sh -c "gzip -dc recordings/instructions.txt.gz | \"$0\"" $<TARGET_FILE:conformance-alu>
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_unit_test(conformance simulator_core instruction_table.c)

file(GLOB programs CONFIGURE_DEPENDS programs/*.cu)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_test(NAME conformance.${name}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/simulate.sh ${name} $<TARGET_FILE:conformance-compare>)
  set_tests_properties(conformance.${name} PROPERTIES
      SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT "WARPBOOK=$<TARGET_FILE:warpbook>")
endforeach()
set_tests_properties(conformance.library conformance.cooperation PROPERTIES LABELS slow)
