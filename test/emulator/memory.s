// Buffers' range checks, narrow transfers, loads to LDS and transposed reads.

// RUN: %emulate < %s
// RUN: %emulate relaxed=yes < %s | FileCheck %s --implicit-check-not=warning
// CHECK: device: emulator

// Registers, LDS, scratch and outputs start poisoned.
  expect v50, -1
  expect_scalar s50, -1
  v_lshlrev_b32 v1, 2, v0
  ds_read_b32 v2, v1
  scratch_load_dword v3, off, off offset:12
  global_load_dword v4, v1, s[6:7]
  expect v2, -1
  expect v3, -1
  expect v4, -1

// Dword i of `out` becomes 0x80818200 + i, for i < 64.
  v_add_u32 v2, 0x80818200, v0
  buffer_store_dword v2, v1, s[12:15], 0 offen

// A buffer of 22 bytes is checked dword by dword, and loses the dword that it ends in.
  s_mov_b32 s14, 22
  buffer_load_dwordx4 v[4:7], v1, s[12:15], 0 offen
  expect_lane v7, 1, 0x80818204
  expect_lane v6, 2, 0x80818204
  expect_lane v7, 2, 0
  expect_lane v4, 5, 0
  buffer_load_ushort v4, v1, s[12:15], 0 offen
  expect_lane v4, 5, 0x8205
  buffer_store_dword v0, v1, s[12:15], 0 offen offset:16
  global_load_dword v4, v1, s[6:7]
  expect_lane v4, 4, 0
  expect_lane v4, 5, 0x80818205
  s_buffer_load_dwordx4 s[20:23], s[12:15], 12
  s_waitcnt lgkmcnt(0)
  expect_scalar s20, 0x80818203
  expect_scalar s22, 0

// Lanes out of range put zeros in LDS; lanes that EXEC has off put nothing.
  s_mov_b32 m0, 1024
  s_mov_b64 exec, 0xff
  buffer_load_dword v1, s[12:15], 0 offen offset:4 lds
  s_mov_b64 exec, -1
  s_waitcnt vmcnt(0)
  ds_read_b32 v4, v1 offset:1028
  expect_lane v4, 0, 0x80818201
  expect_lane v4, 7, 0
  expect_lane v4, 8, -1

// Twelve bytes a lane still step by sixteen.
  s_mov_b32 m0, 2048
  s_nop 0
  global_load_lds_dwordx3 v1, s[6:7]
  s_waitcnt vmcnt(0)
  ds_read_b32 v4, v1 offset:2048
  expect_lane v4, 2, 0x80818202
  expect_lane v4, 3, -1
  expect_lane v4, 4, 0x80818201

// With a stride, num_records counts records.
  s_or_b32 s13, s13, 8 << 16
  buffer_load_dword v4, v0, s[12:15], 0 idxen offset:4
  expect_lane v4, 21, 0x8081822b
  expect_lane v4, 22, 0

  global_load_sbyte v4, v1, s[6:7] offset:1
  global_load_short_d16_hi v5, v1, s[6:7] offset:2
  scratch_store_short_d16_hi off, v2, off offset:2
  scratch_load_sshort v6, off, off offset:2
  expect v4, 0xffffff82
  expect v5, 0x80810000
  expect v6, 0xffff8081

// Scalar stores and atomics.
  s_mov_b32 s20, 5
  s_store_dword s20, s[6:7], 1024
  s_waitcnt lgkmcnt(0)
  s_atomic_inc s20, s[6:7], 1024 glc
  s_waitcnt lgkmcnt(0)
  s_load_dword s21, s[6:7], 1024
  s_waitcnt lgkmcnt(0)
  expect_scalar s20, 5
  expect_scalar s21, 0

// VSKIP drops vector instructions.
  s_setvskip 2, 1
  v_mov_b32 v6, 0
  s_setvskip 2, 0
  expect v6, 0xffff8081

// Two addresses a lane, and a packed atomic: (1, 2) + (1, 2) as f16.
  v_mov_b32 v3, 0x40003c00
  ds_write2st64_b32 v1, v0, v3 offset0:12 offset1:13
  ds_pk_add_f16 v1, v3 offset:3328
  v_mov_b32 v8, 3072
  ds_read2_b32 v[4:5], v8 offset0:9 offset1:70
  expect v4, 9
  expect v5, 0x44004000

// Byte i of LDS becomes i mod 256. Each 16 lanes then read a tile, and lane i gets column i.
  v_and_b32 v3, 0xff, v1
  s_mov_b32 s20, 0x01010101
  v_mul_lo_u32 v3, v3, s20
  v_add_u32 v3, 0x03020100, v3
  ds_write2st64_b32 v1, v3, v3 offset1:1
  v_lshlrev_b32 v8, 3, v0
  ds_read_b64_tr_b16 v[4:5], v8
  expect_lane v4, 21, 0xabaa8b8a
  expect_lane v5, 21, 0xebeacbca
  ds_read_b64_tr_b8 v[4:5], v8
  expect_lane v4, 9, 0x39291909
  expect_lane v5, 9, 0x79695949
  ds_read_b64_tr_b4 v[4:5], v8
  expect_lane v4, 3, 0x33221100
  expect_lane v5, 2, 0x91919191
