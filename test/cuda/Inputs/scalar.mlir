!t = tensor<1x16x16xf16>
!integers = tensor<1x16x16xINTEGER>

func.func @shifted(%x: !t, %shift: INTEGER) -> !t {
  %product = wavefuse.gemm(%x, %x) : (!t, !t) -> !t
  %shifts = tensor.splat %shift : !integers
  %whole = arith.fptosi %product : !t to !integers
  %sum = arith.addi %whole, %shifts : !integers
  %result = arith.sitofp %sum : !integers to !t
  return %result : !t
}
