// Operand modifiers, the MODE register, and instructions that C does not reach.

// RUN: %emulate < %s

.macro set register, value
  v_mov_b32 \register, \value
.endm
.macro mode first, count, value
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, \first, \count), \value
.endm

// SDWA
  set v1, 0x1280f0ff
  set v2, 0xaaaaaaaa
  v_add_u32_sdwa v2, sext(v1), v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0 src1_sel:BYTE_3
  expect v2, 0xaaaa11aa
  v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_2
  expect v2, 0xffff8000

// A 16-bit result clears the high half, except where op_sel could have chosen it.
  set v1, 0x00030002
  v_mul_lo_u16 v2, v1, v1
  expect v2, 4
  set v2, 0x77770000
  v_mad_u16 v2, v1, v1, v1 op_sel:[1,0,0,0]
  expect v2, 0x77770008

// Denormals: 2^-126 / 2, and back.
  set v1, 0x00800000
  v_mul_f32 v2, 0.5, v1
  expect v2, 0x00400000
  v_log_f32 v3, v2
  expect v3, 0xff800000
  mode 4, 2, 1
  v_mul_f32 v3, 0.5, v1
  v_mul_f32 v4, 2.0, v2
  expect v3, 0
  expect v4, 0x00800000
  mode 4, 2, 0
  v_mul_f32 v4, 2.0, v2
  expect v4, 0

// Output modifiers act only outside IEEE mode.
  v_add_f32 v2, 1.0, 1.0 mul:4
  expect v2, 2.0
  mode 9, 1, 0
  v_add_f32 v2, 1.0, 1.0 mul:4
  expect v2, 0x41000000

// Transcendentals, at points where they are exact. Angles are in turns.
  v_exp_f32 v2, -2.0
  v_rsq_f32 v3, 4.0
  v_cos_f32 v4, 0.5
  v_sin_f32 v5, 0x3e800000
  expect v2, 0x3e800000
  expect v3, 0.5
  expect v4, -1.0
  expect v5, 1.0

// Toward zero: 65535 stays finite, and 1 + 3 * 2^-12 falls to 1.
  set v1, 0x477fff00
  set v2, 0x3f801800
  v_cvt_pkrtz_f16_f32 v3, v1, v2
  expect v3, 0x3c007bff

// (1, 2) . (3, -1) + 4
  set v1, 0x40003c00
  set v2, 0xbc004200
  v_dot2_f32_f16 v3, v1, v2, 4.0
  expect v3, 0x40a00000

// FP8: 17 ties to 16, and 1000 overflows to NaN, or to 448 under FP16_OVFL.
  set v1, 0x41880000
  set v2, 0x447a0000
  set v3, 0x1234
  v_cvt_pk_fp8_f32 v3, -v1, v2 op_sel:[0,0,1]
  expect v3, 0x7fd81234
  mode 23, 1, 1
  v_cvt_pk_fp8_f32 v3, v1, v2
  expect v3, 0x7fd87e58
  v_cvt_f32_fp8_sdwa v4, v3 src0_sel:BYTE_2
  expect v4, 0xc1800000
  v_cvt_pk_f32_bf8 v[4:5], v3
  expect v4, 0x43000000

// Scaled: widening multiplies by the scale, and narrowing divides. In FP4, 0x3 is 1.5 and 0xd is -3.
  set v1, 0x00d30000
  v_cvt_scalef32_pk_f32_fp4 v[4:5], v1, 4.0 op_sel:[0,1,0]
  expect v4, 0x40c00000
  expect v5, 0xc1400000
  v_cvt_scalef32_pk_fp4_f32 v1, v4, v5, 2.0 op_sel:[0,0,1,0]
  expect v1, 0x00d3f500
  v_cvt_scalef32_pk_bf16_fp4 v2, v1, 1.0 op_sel:[1,0,0]
  expect v2, 0xc0c04040

// FP6: 32 items in six registers. 1.0 is 0x08 and -7.5 is 0x3f, to which -12 saturates.
  .irp r, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    set v\r, 0xca003c00
  .endr
  v_cvt_scalef32_pk32_fp6_f16 v[8:13], v[16:31], 1.0
  expect v8, 0xc8fc8fc8
  v_cvt_scalef32_pk32_f32_fp6 v[32:63], v[8:13], 2.0
  expect v42, 2.0
  expect v63, 0xc1700000

// cbsz and abid give both blocks the second one's A; blgp:1 gives both the first one's B.
  v_cvt_f32_u32 v1, v0
  s_nop 1
  v_mfma_f32_32x32x1_2b_f32 v[32:63], v1, v1, 0 cbsz:1 abid:1 blgp:1
  expect_lane v32, 2, 0x42800000
  expect_lane v48, 2, 0x42800000

// AGPRs are the VGPRs from accum_offset on.
  v_accvgpr_write_b32 a1, 9
  expect v97, 9

// Scalar odds and ends.
  s_mov_b32 s21, 0x80000010
  s_mov_b32 m0, 1
  s_nop 0
  s_movrels_b32 s22, s20
  s_wqm_b32 s23, s22
  expect_scalar s23, 0xf00000f0
  s_quadmask_b32 s23, s22
  expect_scalar s23, 0x82
  s_bitreplicate_b64_b32 s[24:25], s22
  expect_scalar s24, 0x300
  expect_scalar s25, 0xc0000000
  s_add_i32 s23, s22, s22
  s_cselect_b32 s23, 1, 0
  expect_scalar s23, 1
