// What surrounds the body of a test kernel. The body starts with
//
//   s2        the workgroup        v0   the work-item
//   s[4:5]    in                   s[8:11]   in, as a buffer
//   s[6:7]    out                  s[12:15]  out, as a buffer
//
// On gfx12 the workgroup is in ttmp9 instead. An expectation that fails traps. They use s98.

.set generation, .amdgcn.gfx_generation_number
.set is_gfx908, generation == 9 && .amdgcn.gfx_generation_stepping == 8

.macro describe_kernel chip_directive:vararg
  .rodata
  .p2align 6
  .amdhsa_kernel test
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_private_segment_fixed_size 16
    .amdhsa_float_denorm_mode_32 3
    .amdhsa_next_free_vgpr 128
    .amdhsa_next_free_sgpr 100
    \chip_directive
  .end_amdhsa_kernel
.endm

.macro end_kernel
  s_endpgm
  .if generation > 9
    describe_kernel .amdhsa_wavefront_size32 1
  .elseif is_gfx908
    describe_kernel
  .else
    describe_kernel .amdhsa_accum_offset 96
  .endif
.endm

.macro expect_scalar register, value
  s_cmp_eq_u32 \register, \value
  s_cbranch_scc1 1
  s_trap \@ & 0xffff
.endm

.macro expect_lane register, lane, value
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_nop 15
  s_nop 15
  v_readlane_b32 s98, \register, \lane
  .if generation == 12
    s_wait_alu 0
  .endif
  expect_scalar s98, \value
.endm

.macro expect register, value
  expect_lane \register, 0, \value
  expect_lane \register, -1, \value
.endm

.if generation > 9
  .set format, 0x31004000
.else
  .set format, 0x20000
.endif
.macro describe_buffer descriptor, pointer
  s_mov_b64 s[\descriptor:\descriptor + 1], s[\pointer:\pointer + 1]
  s_mov_b32 s[\descriptor + 2], 4096
  s_mov_b32 s[\descriptor + 3], format
.endm

.text
.globl test
.p2align 8
.type test, @function
test:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  describe_buffer 8, 4
  describe_buffer 12, 6
