pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wavefuse-emulator SHARED ${sources})
target_link_libraries(wavefuse-emulator PRIVATE
  wf_plan LLVM PkgConfig::libelf PkgConfig::msgpack Threads::Threads)

# An instruction rounds where its definition says. Nothing reads errno or the exception flags.
target_compile_options(wavefuse-emulator PRIVATE
  -ffp-contract=off -fno-math-errno -fno-trapping-math)
