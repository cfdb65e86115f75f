// Two waves pass data through LDS. Each wait and barrier here is needed, whichever wave runs first.

// DEFINE: %{without} = sh -c 'sed "/$0$/d" %s'
// DEFINE: %{races} = not %emulate block=128 | FileCheck %s --check-prefix

// RUN: %emulate block=128 < %s
// RUN: %{without} written | %{races} WRITTEN
// RUN: %{without} published | %{races} PUBLISHED
// RUN: %{without} consumed | %{races} CONSUMED
// RUN: %{without} released | %{races} RELEASED
// RUN: %{without} landed | %{races} LANDED
// RUN: sed '/first-copy$/s/(1)/(2)/' %s | %{races} FIRST-COPY
// RUN: sed '/same-value$/s/7/v0/' %s | %{races} VALUES
// RUN: sed '/own-byte$/s/v8/v7/' %s | %{races} BYTES
// RUN: sed '/counted$/s/ds_add_u32/ds_write_b32/' %s | %{races} ATOMICS

// WRITTEN: wave 0, `ds_read_b32 v3, v2` {{.*}} LDS race: it reads LDS address 256, which wave 1 writes in `ds_write_b32 v1, v0` at 0x{{[0-9a-f]+}}, with no lgkmcnt wait and then a barrier between them
// PUBLISHED: wave 1, `ds_write_b32 v1, v0` {{.*}} writes LDS address 256, which wave 0 reads in `ds_read_b32 v3, v2`
// CONSUMED: wave 0, `buffer_load_dword {{.*}} lds` {{.*}} writes LDS address 0, which wave 1 reads
// RELEASED: wave 1, `ds_read_b32 v3, v2` {{.*}} reads LDS address 0, which wave 0 writes in `buffer_load_dword
// FIRST-COPY: wave 0, `ds_read_b32 v4, v2` {{.*}} which wave 1 writes in `buffer_load_dword {{.*}} no vmcnt wait and then a barrier
// LANDED: wave 0, `ds_read_b32 v5, v1 offset:512` {{.*}} which wave 0 writes in {{.*}} no vmcnt wait between
// VALUES: wave 1, `ds_write_b32 v7, v6 offset:1024` {{.*}} writes LDS address 1024, which wave 0 writes
// BYTES: wave 1, `ds_write_b8 {{.*}} writes LDS address 1028, which wave 0 writes
// ATOMICS: wave 1, `ds_write_b32 v7, v0 offset:1032` {{.*}} writes LDS address 1032

  v_lshlrev_b32 v1, 2, v0
  v_xor_b32 v2, 256, v1
  v_readfirstlane_b32 s20, v1

// Each wave writes its half and reads the other's.
  ds_write_b32 v1, v0
  s_waitcnt lgkmcnt(0) // written
  s_barrier // published
  ds_read_b32 v3, v2
  s_waitcnt lgkmcnt(0) // consumed
  s_barrier // released

// Each refills its half straight from memory, and starts on a second buffer.
  s_mov_b32 m0, s20
  buffer_load_dword v1, s[8:11], 0 offen lds
  buffer_load_dword v1, s[8:11], 0 offen offset:512 lds
  s_waitcnt vmcnt(1) // first-copy
  s_barrier
  ds_read_b32 v4, v2
  s_waitcnt vmcnt(0) // landed
  ds_read_b32 v5, v1 offset:512

// No races: the same value, neighbouring bytes, atomics.
  v_mov_b32 v6, 7 // same-value
  v_mov_b32 v7, 0
  v_lshrrev_b32 v8, 6, v0
  ds_write_b32 v7, v6 offset:1024
  ds_write_b8 v8, v0 offset:1028 // own-byte
  ds_add_u32 v7, v0 offset:1032 // counted
