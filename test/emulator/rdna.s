// What RDNA's manuals define and compiled C does not reach.

// RUN: %emulate chip=gfx1100 block=32 < %s
// RUN: %emulate chip=gfx1201 block=32 < %s

// Each half of a pair reads before the other writes.
  v_dual_mov_b32 v2, 1 :: v_dual_mov_b32 v3, 2
  v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2
  expect v2, 2
  expect v3, 1

// VCC has 32 bits, and its upper half is an ordinary register.
  s_mov_b32 vcc_hi, 7
  v_cmp_gt_u32 vcc_lo, 0, v0
  s_cbranch_vccz 1
  s_trap 1
  expect_scalar vcc_hi, 7

// A 16-bit result or load leaves the other half alone.
  v_mov_b32 v2, 0x40003c00
  v_add_f16 v2.h, v2.h, v2.l
  expect v2, 0x42003c00
  v_swap_b16 v2.l, v3.h
  expect v2, 0x42000000
  expect v3, 0x3c000001
  v_mov_b32 v1, 0
  ds_store_b32 v1, v2
  ds_load_u16_d16 v3, v1 offset:2
  expect v3, 0x3c004200

// DPP reads a lane that EXEC has off only if fi says so.
  v_dual_mov_b32 v2, 9 :: v_dual_mov_b32 v3, 9
  s_mov_b32 exec_lo, 1
  v_mov_b32 v2, v0 row_share:5
  v_mov_b32 v3, v0 row_share:5 fi:1
  v_mov_b32 v4, v0 dpp8:[6,0,0,0,0,0,0,0]
  s_mov_b32 exec_lo, -1
  expect_lane v2, 0, 9
  expect_lane v3, 0, 5
  expect_lane v4, 0, 0

// OOB_SELECT 3 checks bytes, 1 the index, and 2 nothing.
  s_mov_b32 s10, 4
  buffer_load_b64 v[2:3], off, s[8:11], null
  expect v3, 0
  s_mov_b32 s11, 0x21004000
  buffer_load_b64 v[4:5], off, s[8:11], null
  s_mov_b32 s11, 0x11004000
  buffer_load_b32 v6, v0, s[8:11], null idxen offset:4
  s_load_b32 s20, s[4:5], 4
  expect v5, s20
  expect_lane v6, 3, s20
  expect_lane v6, 4, 0

// With every element of A and B at 1, each sum is 16. Modifiers negate half of A, or C.
  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    v_mov_b32 v\n, 0x3c003c00
  .endr
.if generation == 11
  v_wmma_f32_16x16x16_f16 v[16:23], v[8:15], v[8:15], 2.0 neg_lo:[0,0,1]
  v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[8:15], -2.0 neg_hi:[1,0,1]
.else
  v_wmma_f32_16x16x16_f16 v[16:23], v[8:11], v[8:11], 2.0 neg_lo:[0,0,1]
  v_wmma_f32_16x16x16_f16 v[24:31], v[8:11], v[8:11], -2.0 neg_hi:[1,0,1]
.endif
  expect v23, 14.0
  expect v24, 2.0

.if generation == 12
// Lane l holds 8l to 8l + 7. Each 8 lanes transpose their tile.
  v_lshlrev_b32 v1, 4, v0
  v_mul_u32_u24 v2, 0x80008, v0
  .irp n, 3, 2, 1, 0
    v_add_nc_u32 v[2 + \n], 0x10000 + \n * 0x20002, v2
  .endr
  global_store_b128 v1, v[2:5], s[6:7]
  global_load_tr_b128 v[2:5], v1, s[6:7]
  expect_lane v3, 10, (64 + 3 * 8 + 2) << 16 | (64 + 2 * 8 + 2)
  s_load_i8 s20, s[6:7], 256
  s_wait_kmcnt 0
  expect_scalar s20, -128

// In E4M3, 0x38 is 1 and 0x40 is 2.
  v_mov_b32 v2, 0x00384000
  v_cvt_f32_fp8_e64 v3, v2 byte_sel:1
  expect v3, 2.0
  v_dot4_f32_fp8_fp8 v3, v2, v2, 1.0
  expect v3, 6.0
  v_cvt_pk_fp8_f32 v2.h, 2.0, 1.0
  expect v2, 0x38404000
.endif
