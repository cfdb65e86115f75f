// The runner serves any code that upstream's gpu dialect makes.
// RUN: %mlir-opt %s -p 'builtin.module(gpu.module(convert-gpu-to-rocdl{chipset=gfx942}),rocdl-attach-target{chip=gfx942})' \
// RUN:   -o %t.mlir
// RUN: rm -rf %t && mkdir %t && ln -s "$(dirname "$(command -v mlir-opt)")/.." %t/llvm
// RUN: mlir-opt %t.mlir --gpu-module-to-binary=toolkit=%t | wavefuse-driver -host-pipeline=runner \
// RUN:   | tee %t.lowered | %runner | FileCheck %s
// RUN: env WAVEFUSE_HIP_LIBRARY=%build/test/libstand-in-hip.so STAND_IN_CHIPS=gfx942 STAND_IN_LOOKUPS=1 \
// RUN:   %runner %t.lowered | FileCheck %s
// RUN: sed 's/\(args(%[0-9]* : i8\), [^)]*)/\1)/' %t.lowered | not %runner 2>&1 \
// RUN:   | grep -F "kernel 'add' takes 7 arguments, and is given 1"

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @add(%small: i8, %wide: f64, %x: memref<2xi32>) kernel {
      %i = gpu.thread_id x
      %0 = memref.load %x[%i] : memref<2xi32>
      %1 = arith.extsi %small : i8 to i32
      %2 = arith.bitcast %wide : f64 to i64
      %3 = arith.trunci %2 : i64 to i32
      %4 = arith.addi %0, %1 : i32
      %5 = arith.addi %4, %3 : i32
      memref.store %5, %x[%i] : memref<2xi32>
      gpu.return
    }
  }

  // The kernel runs twice, and HIP is asked for it once.
  // CHECK: 146
  func.func @main() {
    %one = arith.constant 1 : index
    %two = arith.constant 2 : index
    %hundred = arith.constant 100 : i32
    %twenty = arith.constant 20 : i8
    %three = arith.constant 0x3FF0000000000003 : f64
    %host = memref.alloc() : memref<2xi32>
    %t0 = gpu.wait async
    %x, %t1 = gpu.alloc async [%t0] () : memref<2xi32>
    %y, %t2 = gpu.alloc async [%t1] () : memref<2xi32>
    %t3 = gpu.memset async [%t2] %x, %hundred : memref<2xi32>, i32
    %t4 = gpu.launch_func async [%t3] @kernels::@add blocks in (%one, %one, %one)
        threads in (%two, %one, %one) args(%twenty : i8, %three : f64, %x : memref<2xi32>)
    %again = gpu.launch_func async [%t4] @kernels::@add blocks in (%one, %one, %one)
        threads in (%two, %one, %one) args(%twenty : i8, %three : f64, %x : memref<2xi32>)
    %t5 = gpu.memcpy async [%again] %y, %x : memref<2xi32>, memref<2xi32>
    %t6 = gpu.memcpy async [%t5] %host, %y : memref<2xi32>, memref<2xi32>
    %t7 = gpu.dealloc async [%t6] %x : memref<2xi32>
    %t8 = gpu.dealloc async [%t7] %y : memref<2xi32>
    gpu.wait [%t8]
    %result = memref.load %host[%one] : memref<2xi32>
    vector.print %result : i32
    memref.dealloc %host : memref<2xi32>
    return
  }
}
