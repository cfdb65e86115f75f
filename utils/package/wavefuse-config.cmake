include(${CMAKE_CURRENT_LIST_DIR}/wavefuse-targets.cmake)
