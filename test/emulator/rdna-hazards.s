// Each line that ends in a comment is needed. The runs drop one at a time.

// DEFINE: %{chip} =
// DEFINE: %{run} = %emulate chip=%{chip} block=64
// DEFINE: %{mutate} = %{run} < %s && \
// DEFINE:   for n in $(grep -n "^  .* // \(%{chip}\|both\)$" %s | cut -d: -f1); do \
// DEFINE:     sed ${n}d %s | not %{run} || exit; done | FileCheck %s --check-prefixes

// REDEFINE: %{chip} = gfx1100
// RUN: %{mutate} CHECK,GFX11
// REDEFINE: %{chip} = gfx1200
// RUN: %{mutate} CHECK,GFX12

// gfx115x has no fault in its transcendental unit.
// RUN: sed /^..s_waitcnt_depctr/d %s | %emulate chip=gfx1151

// CHECK: `v_permlanex16_b32 {{.*}} unguarded dependency: it reads exec after `v_cmpx
  v_lshlrev_b32 v1, 2, v0
  v_cmpx_eq_u32 v0, v0
  v_nop // both
  v_permlanex16_b32 v2, v1, 0, 0

// A store does not count among the loads, so it does not make an older load complete.
  global_load_b32 v2, v1, s[4:5]
  global_store_b32 v1, v0, s[6:7]
.if generation == 11
// GFX11: missing wait: it reads v2, which `global_load_b32 {{.*}} vmcnt(0)
  s_waitcnt vmcnt(1)
  s_waitcnt_vscnt null, 0
  s_waitcnt vmcnt(0) // gfx1100
  v_add_f32 v3, v2, v2

// GFX11: `v_add_f32{{.*}} it reads v4 after `v_exp_f32{{.*}} s_waitcnt_depctr va_vdst(0)
  v_exp_f32 v4, v0
  s_waitcnt_depctr 0xfff // gfx1100
  v_add_f32 v3, v4, v4

// GFX11: `v_dual_mov_b32 {{.*}} it reads v4 after `v_log_f32
  v_log_f32 v4, v0
  .rept 5
    v_nop
  .endr
  v_nop // gfx1100
  v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v3, v4

// GFX11: unequal halves: lanes 0 and 16 of v15 differ
  v_mov_b32 v15, v0
  v_and_b32 v15, 15, v0 // gfx1100
  v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], 0

// GFX11: `v_wmma{{.*}} it reads v24 after `v_wmma{{.*}} another vector instruction
  v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[16:23], v[24:31]
  v_nop // gfx1100
  v_wmma_f32_16x16x16_f16 v[32:39], v[16:23], v[24:31], 0

// GFX11: LDS race: {{.*}} no lgkmcnt wait and then a barrier
  ds_store_b32 v1, v0
  s_waitcnt lgkmcnt(0) // gfx1100
  s_barrier
.else
// GFX12: missing wait: it reads v2, which `global_load_b32 {{.*}} loadcnt(0)
  s_wait_loadcnt 1
  s_wait_storecnt_dscnt 0
  s_wait_loadcnt 0 // gfx1200
  v_add_f32 v3, v2, v2

// GFX12: `global_load_b32 {{.*}} missing wait: it writes v2
  global_load_b32 v2, v1, s[4:5]
  s_wait_loadcnt_dscnt 0 // gfx1200
  global_load_b32 v2, v1, s[4:5] offset:256

// GFX12: missing wait: it reads s20, which `s_load_b32 {{.*}} kmcnt(0)
  s_load_b32 s20, s[4:5], 0
  s_wait_dscnt 0
  s_wait_kmcnt 0 // gfx1200
  v_mov_b32 v3, s20

// GFX12: it reads s21 after `s_mov_b32 s21, 1` {{.*}} s_wait_alu 0xfffe
  s_mov_b32 s21, 1
  s_wait_alu 0xfffe // gfx1200
  s_mov_b32 s22, s21

// GFX12: it reads s21 after `v_readfirstlane_b32 {{.*}} s_wait_alu 0xf1ff
  v_readfirstlane_b32 s21, v0
  s_wait_alu 0xf1ff // gfx1200
  v_cndmask_b32 v3, 0, v0, vcc_lo
  v_mov_b32 v3, s21

// GFX12: it reads vcc after `v_cmp_eq{{.*}} s_wait_alu 0xfffd
  v_cmp_eq_u32 vcc_lo, 0, v0
  s_wait_alu 0xfffd // gfx1200
  v_cndmask_b32 v3, 0, v0, vcc_lo

// A wait between the two halves of a barrier comes too late to publish a store.
// GFX12: LDS race: {{.*}} no dscnt wait and then a barrier
// GFX12: a barrier cannot complete: the wave waits for it and has not signalled it
// GFX12: `s_barrier_signal -1` {{.*}} unpaired signal
  ds_store_b32 v1, v0
  s_wait_dscnt 0 // gfx1200
  s_barrier_signal -1 // gfx1200
  s_wait_dscnt 0
  s_barrier_wait -1 // gfx1200
.endif
  v_xor_b32 v1, 128, v1
  ds_load_b32 v3, v1

.if generation == 12
// GFX12: `s_endpgm` {{.*}} unpaired signal
  s_barrier_signal -1
  s_barrier_wait -1 // gfx1200
.endif
