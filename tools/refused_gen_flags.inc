/* Flags of rocmlir-gen, and planned ones of ours, that are refused by name. */

static const RefusedFlags refused_flags[] = {
    {"this attention feature is not built yet",
     "softcap with-sinks with-alibi layout page_size num_pages varlen"},
    {"conv_gemm's output is always [pixels, gemmO], or its transpose", "out_layout"},
    {"wavefuse-run takes the place of a host harness",
     "ph host-harness pr print-results pi print-inputs pvr prc cpu-kernels kernel-repeats "
     "device dev fut"},
    {"-pv has one reference, on the CPU",
     "pv_with_gpu verifier"},
    {"give such inputs to wavefuse-run as files",
     "rand_type_int_for_inputs rand_side"},
    {"the chip and the perf config decide it",
     "store-method schedule_version disable-split-k-for-tuning mfma wmma dot atomic_add "
     "atomic_add_f16 atomic_add_bf16 direct_to_lds_32b direct_to_lds_128b"},
    {0},
};
