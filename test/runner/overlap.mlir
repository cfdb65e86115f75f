// An output or a workspace that overlaps another buffer ends the program. A is at byte 0.
// DEFINE: %{out} = 16384
// DEFINE: %{room} = 18432
// DEFINE: %{program} = sed 's/OUT/%{out}/; s/ROOM/%{room}/' %s | wavefuse-driver -c --arch gfx950
// RUN: %{program} | %runner
// REDEFINE: %{out} = 16380
// RUN: %{program} | not %runner 2>&1 | grep -F "wavefuse: out overlaps a: only inputs may share memory"
// REDEFINE: %{out} = 16388
// RUN: %{program} | not %runner 2>&1 | grep -F "wavefuse: the workspace overlaps out"

!a = memref<1x32x256xf16>
!out = memref<1x32x32xf16>
!arena = memref<32768xi8>
!room = memref<8192xi8>

func.func @square(%a: !a, %out: !out, %room: !room) {
  wavefuse.gemm(%a, %a) outs(%out : !out) workspace(%room : !room)
      {transB, perf_config = "v4:32,32,4,32,32,32,8,2,1,2,0,0,1,1"} : (!a, !a)
  return
}

func.func @main() {
  %a_offset = arith.constant 0 : index
  %out_offset = arith.constant OUT : index
  %room_offset = arith.constant ROOM : index
  %t0 = gpu.wait async
  %arena, %t1 = gpu.alloc async [%t0] () : !arena
  gpu.wait [%t1]
  %a = memref.view %arena[%a_offset][] : !arena to !a
  %out = memref.view %arena[%out_offset][] : !arena to !out
  %room = memref.view %arena[%room_offset][] : !arena to !room
  call @square(%a, %out, %room) : (!a, !out, !room) -> ()
  return
}
