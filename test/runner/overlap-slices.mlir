// Slices of one tensor may interleave, but not share a byte. Each is two matrices of 32 by 32.
// A view is its offset, its batch stride and its row stride, in elements.
// DEFINE: %{a} = 768, 7680, 96
// DEFINE: %{out} = 800, 7680, 96
// DEFINE: %{program} = sed 's/A_VIEW/%{a}/; s/OUT_VIEW/%{out}/' %s | wavefuse-driver -c --arch gfx950
// DEFINE: %{refused} = not %runner 2>&1 | grep -F "wavefuse: out may overlap a: only inputs may share"

// A is at row 8 of matrices with 96 columns. The output is beside it, above that, and below it.
// RUN: %{program} | %runner
// REDEFINE: %{out} = 64, 7680, 96
// RUN: %{program} | %runner
// REDEFINE: %{out} = 3840, 7680, 96
// RUN: %{program} | %runner

// It shares columns, the last row, or a corner, or lies on the second matrix.
// REDEFINE: %{out} = 792, 7680, 96
// RUN: %{program} | %{refused}
// REDEFINE: %{out} = 3744, 7680, 96
// RUN: %{program} | %{refused}
// REDEFINE: %{out} = 8, 7680, 96
// RUN: %{program} | %{refused}
// REDEFINE: %{out} = 5472, 7680, 96
// RUN: %{program} | %{refused}

// The even and the odd rows of matrices with 65, whose stride is no multiple of the rows'.
// REDEFINE: %{a} = 0, 2080, 64
// REDEFINE: %{out} = 32, 2080, 64
// RUN: %{program} | %runner
// REDEFINE: %{out} = 96, 2080, 64
// RUN: %{program} | %{refused}

// REDEFINE: %{out} = 8192, 1024, 8
// RUN: %{program} | not %runner 2>&1 | grep -F "wavefuse: out overlaps itself"
// REDEFINE: %{out} = 8192, 0, 32
// RUN: %{program} | not %runner 2>&1 | grep -F "wavefuse: out overlaps itself"

!whole = memref<16384xf16>
!slice = memref<2x32x32xf16, strided<[?, ?, 1], offset: ?>>

func.func @square(%a: !slice, %out: !slice) {
  wavefuse.gemm(%a, %a) outs(%out : !slice) : (!slice, !slice)
  return
}

func.func @slice(%whole: !whole, %view: vector<3xindex>) -> !slice {
  %offset = vector.extract %view[0] : index from vector<3xindex>
  %batch = vector.extract %view[1] : index from vector<3xindex>
  %row = vector.extract %view[2] : index from vector<3xindex>
  %slice = memref.reinterpret_cast %whole to offset: [%offset], sizes: [2, 32, 32], strides: [%batch, %row, 1]
      : !whole to !slice
  return %slice : !slice
}

func.func @main() {
  %a_view = arith.constant dense<[A_VIEW]> : vector<3xindex>
  %out_view = arith.constant dense<[OUT_VIEW]> : vector<3xindex>
  %t0 = gpu.wait async
  %whole, %t1 = gpu.alloc async [%t0] () : !whole
  gpu.wait [%t1]
  %a = call @slice(%whole, %a_view) : (!whole, vector<3xindex>) -> !slice
  %out = call @slice(%whole, %out_view) : (!whole, vector<3xindex>) -> !slice
  call @square(%a, %out) : (!slice, !slice) -> ()
  return
}
