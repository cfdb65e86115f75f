add_library(wf_command_line STATIC command_line.c)
target_compile_definitions(wf_command_line PRIVATE WAVEFUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(wf_command_line PUBLIC wf_support)

foreach(tool gen driver run sweep tuning-driver)
  add_executable(wavefuse-${tool} wavefuse-${tool}.c)
  target_link_libraries(wavefuse-${tool} PRIVATE wf_command_line wf_driver)
endforeach()
