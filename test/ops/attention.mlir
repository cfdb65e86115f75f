// The op is pure, and the numbers of its masks are Composable Kernel's.
// RUN: %mlir-opt %s --inline --cse --canonicalize | FileCheck %s
// RUN: wavefuse-gen %s --arch gfx950 --emit-tuning-key | FileCheck %s --check-prefix=KEY

!t = tensor<1x8x8xf16>

// CHECK-LABEL: @masks
// CHECK-COUNT-4: "wavefuse.attention"
// KEY:      -causal false {{.*}} -transBias false{{$}}
// KEY-NEXT: -causal true {{.*}} -transBias false{{$}}
// KEY-NEXT: -causal false {{.*}} -mask_type bottom_right_causal{{$}}
// KEY-NEXT: -causal false {{.*}} -mask_type generic -window_left 2 -window_right 0{{$}}
func.func @masks(%x: !t) -> !t {
  %0 = "wavefuse.attention"(%x, %x, %x) {mask_type = 0} : (!t, !t, !t) -> !t
  %1 = "wavefuse.attention"(%0, %x, %x) {mask_type = 1} : (!t, !t, !t) -> !t
  %2 = "wavefuse.attention"(%1, %x, %x) {mask_type = 2 : i8} : (!t, !t, !t) -> !t
  %3 = "wavefuse.attention"(%2, %x, %x) {mask_type = 3, window_left = 2, window_right = 0}
      : (!t, !t, !t) -> !t
  return %3 : !t
}

func.func private @callee(%x: !t) -> !t {
  %0 = "wavefuse.attention"(%x, %x, %x) {other.note = "kept"} : (!t, !t, !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @inlined_merged_and_dropped
// CHECK-NEXT: %[[R:.*]] = "wavefuse.attention"{{.*}}other.note
// CHECK-NEXT: return %[[R]], %[[R]]
func.func @inlined_merged_and_dropped(%x: !t) -> (!t, !t) {
  %0 = call @callee(%x) : (!t) -> !t
  %1 = call @callee(%x) : (!t) -> !t
  %unused = "wavefuse.attention"(%x, %x, %x) {transK} : (!t, !t, !t) -> !t
  return %0, %1 : !t, !t
}
