add_library(wavefuse-runner SHARED harness.c kernel_info.c mgpu.c)
target_link_libraries(wavefuse-runner PRIVATE wf_harness)
set_target_properties(wavefuse-runner PROPERTIES EXPORT_NAME runner
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
