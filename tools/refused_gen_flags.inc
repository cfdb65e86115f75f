/* Flags of rocmlir-gen, and planned ones of ours, that are refused by name. */

static const RefusedFlags refused_flags[] = {
    {"no run-time positions yet",
     "current_seq_len last_valid_kv_index prefix_offset sliding_window_look_back"},
    {"this attention feature is not built yet",
     "softmax_dtype softcap with-sinks with-alibi layout page_size num_pages varlen"},
    {"only attention is built yet",
     "m n k gemmO transA transB transC scaledGemm transScaleA transScaleB scale_a_dtype "
     "scale_b_dtype quantBlockSize activation batchsize in_channels in_h in_w out_channels "
     "fil_h fil_w fil_layout in_layout out_layout conv_stride_h conv_stride_w dilation_h "
     "dilation_w padding_h padding_w padding_h_l padding_h_r padding_w_l padding_w_r "
     "force-f8-types"},
    {"every tensor has the type of -t",
     "fil_dtype a_dtype tf ta in_dtype b_dtype ti tb out_dtype out_datatype c_dtype to tc"},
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
