configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# Each C file in programs/ is a program that tests call by its name.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE wf_driver)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  list(APPEND test_targets ${name})
endforeach()

add_library(stand-in-hip MODULE EXCLUDE_FROM_ALL hip/Inputs/stand_in_hip.c)
target_link_libraries(stand-in-hip PRIVATE wf_runtime)
set_target_properties(stand-in-hip PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
list(APPEND test_targets stand-in-hip)

add_custom_target(test-programs DEPENDS ${test_targets})

add_subdirectory(fuzz)
