// Slices of one tensor may interleave, but not share a byte. A is the first 32 columns of rows 8 to
// 39 in each of two matrices, and the output is as large.
// DEFINE: %{at} = 8, 32
// DEFINE: %{program} = sed 's/CORNER/%{at}/' %s | wavefuse-driver -c --arch gfx950
// DEFINE: %{refused} = not %runner 2>&1 | grep -F "wavefuse: out may overlap a: only inputs may share"

// Beside A, then below it.
// RUN: %{program} | %runner
// REDEFINE: %{at} = 0, 64
// RUN: %{program} | %runner
// REDEFINE: %{at} = 40, 0
// RUN: %{program} | %runner

// In none of these do the two start at the same place.
// REDEFINE: %{at} = 8, 24
// RUN: %{program} | %{refused}
// REDEFINE: %{at} = 39, 0
// RUN: %{program} | %{refused}
// REDEFINE: %{at} = 0, 8
// RUN: %{program} | %{refused}

!whole = memref<2x80x96xf16>
!slice = memref<2x32x32xf16, strided<[?, ?, 1], offset: ?>>

func.func @square(%a: !slice, %out: !slice) {
  wavefuse.gemm(%a, %a) outs(%out : !slice) : (!slice, !slice)
  return
}

func.func @slice(%whole: !whole, %corner: vector<2xindex>) -> !slice {
  %row = vector.extract %corner[0] : index from vector<2xindex>
  %column = vector.extract %corner[1] : index from vector<2xindex>
  %part = memref.subview %whole[0, %row, %column] [2, 32, 32] [1, 1, 1]
      : !whole to memref<2x32x32xf16, strided<[7680, 96, 1], offset: ?>>
  %slice = memref.cast %part : memref<2x32x32xf16, strided<[7680, 96, 1], offset: ?>> to !slice
  return %slice : !slice
}

func.func @main() {
  %a_corner = arith.constant dense<[8, 0]> : vector<2xindex>
  %out_corner = arith.constant dense<[CORNER]> : vector<2xindex>
  %t0 = gpu.wait async
  %whole, %t1 = gpu.alloc async [%t0] () : !whole
  gpu.wait [%t1]
  %a = call @slice(%whole, %a_corner) : (!whole, vector<2xindex>) -> !slice
  %out = call @slice(%whole, %out_corner) : (!whole, vector<2xindex>) -> !slice
  call @square(%a, %out) : (!slice, !slice) -> ()
  return
}
