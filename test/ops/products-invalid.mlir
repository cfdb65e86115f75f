// RUN: %mlir-opt %s --split-input-file --verify-diagnostics

func.func @f(%x0: tensor<1x4x32xf16>, %x1: tensor<1x4x32xf16>) {
  // expected-error @+1 {{b is f16 [1, 4, 32], but the rest of the op makes it f16 [1, 32, 32]}}
  %r = "wavefuse.gemm"(%x0, %x1)
      : (tensor<1x4x32xf16>, tensor<1x4x32xf16>) -> tensor<1x4x32xf16>
  return
}

// -----

func.func @f(%x0: tensor<4x4xf16>, %x1: tensor<1x4x32xf16>) {
  // expected-error @+1 {{a and b must have 3 dimensions}}
  %r = "wavefuse.gemm"(%x0, %x1)
      : (tensor<4x4xf16>, tensor<1x4x32xf16>) -> tensor<1x4x32xf16>
  return
}

// -----

func.func @f(%x0: tensor<1x4x32xf4E2M1FN>, %x1: tensor<1x4x32xf4E2M1FN>, %x2: tensor<1x4x1xf32>) {
  // expected-error @+1 {{give both scales or neither}}
  %r = "wavefuse.gemm"(%x0, %x1, %x2) {transB}
      : (tensor<1x4x32xf4E2M1FN>, tensor<1x4x32xf4E2M1FN>, tensor<1x4x1xf32>) -> tensor<1x4x4xf32>
  return
}

// -----

func.func @f(%x0: tensor<1x4x32xf4E2M1FN>, %x1: tensor<1x4x32xf4E2M1FN>, %x2: tensor<1x4x1xf32>, %x3: tensor<1x4x1xf32>) {
  // expected-error @+1 {{scale_b is f32 [1, 4, 1]}}
  %r = "wavefuse.gemm"(%x0, %x1, %x2, %x3) {transB}
      : (tensor<1x4x32xf4E2M1FN>, tensor<1x4x32xf4E2M1FN>, tensor<1x4x1xf32>, tensor<1x4x1xf32>) -> tensor<1x4x4xf32>
  return
}

// -----

func.func @f(%x0: tensor<1x4x32xf16>, %x1: tensor<1x4x32xf16>) {
  // expected-error @+1 {{unknown attribute 'activation'}}
  %r = "wavefuse.gemm"(%x0, %x1) {transB, activation = "relu"}
      : (tensor<1x4x32xf16>, tensor<1x4x32xf16>) -> tensor<1x4x4xf16>
  return
}

// -----

func.func @f(%x0: tensor<1x4x32xf16>, %x1: tensor<1x4x32xf16>, %x2: tensor<4xf16>) {
  // expected-error @+1 {{c must have 3 dimensions}}
  %r = "wavefuse.gemm_gemm"(%x0, %x1, %x2) {transB}
      : (tensor<1x4x32xf16>, tensor<1x4x32xf16>, tensor<4xf16>) -> tensor<1x4x32xf16>
  return
}

// -----

func.func @f(%x0: tensor<1x4x32xf16>, %x1: tensor<1x4x32xf16>, %x2: tensor<1x4x32xf16>) {
  // expected-error @+1 {{out is f16 [1, 4, 4]}}
  %r = "wavefuse.gemm_gemm"(%x0, %x1, %x2) {transB}
      : (tensor<1x4x32xf16>, tensor<1x4x32xf16>, tensor<1x4x32xf16>) -> tensor<1x4x4xf16>
  return
}

// -----

func.func @f(%x0: tensor<1x4x32xf16>, %x1: tensor<1x4x32xf16>, %x2: tensor<1x4x32xf16>) {
  // expected-error @+1 {{filter and input must have 5 dimensions}}
  %r = "wavefuse.conv_gemm"(%x0, %x1, %x2)
      : (tensor<1x4x32xf16>, tensor<1x4x32xf16>, tensor<1x4x32xf16>) -> tensor<1x4x32xf16>
  return
}

// -----

func.func @f(%x0: tensor<1x4x2x1x1xf16>, %x1: tensor<1x1x3x2x2xf16>, %x2: tensor<1x4x32xf16>) {
  // expected-error @+1 {{filter is f16 [1, 4, 2, 1, 1]}}
  %r = "wavefuse.conv_gemm"(%x0, %x1, %x2)
      : (tensor<1x4x2x1x1xf16>, tensor<1x1x3x2x2xf16>, tensor<1x4x32xf16>) -> tensor<1x4x32xf16>
  return
}
