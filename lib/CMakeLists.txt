# A room is a folder of C files. It uses only the rooms above it.
function(add_room name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(wf_${name} STATIC ${sources})
  target_link_libraries(wf_${name} PUBLIC ${ARGN})
endfunction()

add_room(support m)
add_room(plan wf_support PkgConfig::jansson)

add_room(runtime wf_plan ${CMAKE_DL_LIBS})
target_compile_definitions(wf_runtime PRIVATE
  WAVEFUSE_EMULATOR_LIBRARY="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libwavefuse-emulator.so")

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/emulator/CMakeLists.txt)
  add_subdirectory(emulator)
endif()

add_room(driver wf_runtime)
