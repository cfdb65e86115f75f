// Wave 1 counts to ten while wave 0 waits for it at a barrier.

// RUN: %emulate block=128 < %s
// RUN: sed 's/s20, s20, 1/s20, s20, 0/' %s | not %emulate block=128 | FileCheck %s --check-prefix=BARRIER
// RUN: sed 's/s20, s20, 1/s20, s20, 0/; /^  s_barrier/d' %s | not %emulate block=128 relaxed=yes | FileCheck %s --check-prefix=LOOP

// A wave that has ended counts as arrived.
// RUN: sed 's/s_nop 0/s_endpgm/' %s | %emulate block=128

// BARRIER: wave 1, {{.*}} a barrier cannot complete: wave 0 waits in `s_barrier` at 0x{{[0-9a-f]+}}, and this wave has not come after 33554432 instructions
// LOOP: error: {{.*}} wave 1, {{.*}} runaway loop: the wave has run more than 33554432 instructions

  v_readfirstlane_b32 s20, v0
  s_cmp_eq_u32 s20, 0
  s_cbranch_scc1 meet
count:
  s_add_u32 s20, s20, 1
  s_cmp_lt_u32 s20, 74
  s_cbranch_scc1 count
  s_nop 0
meet:
  s_barrier
