// RUN: %mlir-opt %s --split-input-file --verify-diagnostics \
// RUN:   -p 'builtin.module(wavefuse-select-config{arch=gfx950})' | FileCheck %s
// RUN: not %mlir-opt %s --split-input-file -p 'builtin.module(wavefuse-select-config)' 2>&1 \
// RUN:   | grep -F "no arch is set"

!t = tensor<128x4096x128xbf16>
// CHECK-LABEL: @from_the_quick_table
// CHECK: {arch = "gfx950", perf_config = "attn:v3:{{[0-9,]+}}", transK}
func.func @from_the_quick_table(%x: !t) -> !t {
  %0 = "wavefuse.attention"(%x, %x, %x) {transK} : (!t, !t, !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @explicit
// CHECK: {arch = "gfx950:xnack-", perf_config = "attn:32,32,32,32,32,32,1,1", transK}
func.func @explicit(%x: !t) -> !t {
  %0 = "wavefuse.attention"(%x, %x, %x)
      {arch = "gfx950:xnack-", perf_config = "attn:32,32,32,32,32,32,1,1", transK} : (!t, !t, !t) -> !t
  return %0 : !t
}

// -----

!t = tensor<1x8x8xf16>
func.func @other_chip(%x: !t) -> !t {
  // expected-error @+1 {{the op is for gfx942, but gfx950 was asked for}}
  %0 = "wavefuse.attention"(%x, %x, %x) {arch = "gfx942"} : (!t, !t, !t) -> !t
  return %0 : !t
}

// -----

!t = tensor<1x8x8xf16>
func.func @bad_config(%x: !t) -> !t {
  // expected-error @+1 {{perf config 'attn:v9:1': unknown version 'v9'}}
  %0 = "wavefuse.attention"(%x, %x, %x) {perf_config = "attn:v9:1"} : (!t, !t, !t) -> !t
  return %0 : !t
}
