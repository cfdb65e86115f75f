# A room is a folder of C files. It uses only the rooms above it.
function(add_room name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX /plugin/entry.c$)
  add_library(wf_${name} STATIC ${sources})
  target_link_libraries(wf_${name} PUBLIC ${ARGN})
endfunction()

add_room(support m PkgConfig::jansson PkgConfig::msgpack)
add_room(target wf_support)
add_room(problem wf_target)
add_room(plan wf_support)
add_room(config wf_support)

# The archives as files: their CMake targets would add a static copy of libMLIR's code.
add_library(mlir_c INTERFACE)
foreach(part RegisterEverything TransformDialectTransforms Arith Bufferization GPU Linalg LLVM Math
             MemRef NVVM ROCDL SCF Target Tensor IR)
  target_link_libraries(mlir_c INTERFACE $<TARGET_FILE:MLIRCAPI${part}>)
endforeach()
target_link_libraries(mlir_c INTERFACE MLIR LLVM)

add_room(ir wf_support mlir_c)
add_room(tile wf_ir wf_plan wf_target)
add_room(kernels wf_tile wf_config wf_problem)
add_room(tuning wf_kernels)
add_room(passes wf_tuning)
target_sources(wf_passes PRIVATE passes/shim.cpp)
target_compile_definitions(wf_passes PRIVATE WAVEFUSE_LLD="${LLVM_TOOLS_BINARY_DIR}/ld.lld")

add_library(wavefuse-plugin MODULE passes/plugin/entry.c)
target_compile_definitions(wavefuse-plugin PRIVATE WAVEFUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(wavefuse-plugin PRIVATE wf_passes)

add_room(reference wf_problem)

add_room(runtime wf_plan Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(wf_runtime PRIVATE WAVEFUSE_INSTALLED_LIB_FROM_BIN="${lib_from_bin}")

add_subdirectory(emulator)

add_room(driver wf_passes wf_reference wf_runtime)
