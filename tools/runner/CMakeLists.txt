add_library(wavefuse-runner SHARED harness.c kernel_info.c mgpu.c)
target_link_libraries(wavefuse-runner PRIVATE wf_driver PkgConfig::libelf)
target_link_options(wavefuse-runner PRIVATE -Wl,--as-needed)
