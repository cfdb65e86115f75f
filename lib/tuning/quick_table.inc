/* The quick-tuning table: for each chip_op_dtype, the configs that the default is chosen from.
 * They were picked by modelled cycles, not measured. The last of a list fits every problem. */

QUICK_LIST("gfx950_attention_f16",
           "attn:v3:64,256,256,16,64,32,32,8,1,4,2,0,1",
           "attn:v3:32,256,256,16,32,32,32,8,1,4,2,0,1",
           "attn:v3:64,256,128,16,64,32,32,8,1,4,2,0,1",
           "attn:v3:32,256,128,16,32,32,32,8,1,4,2,0,1",
           "attn:v3:64,256,128,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,64,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,64,16,32,32,32,8,1,4,2,0,1",
           "attn:v3:128,256,32,16,32,32,32,8,1,4,2,0,1",
           "attn:v3:128,256,32,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,32,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:128,256,16,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,16,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,512,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:64,512,64,16,64,16,16,8,1,3,2,0,1",
           "attn:v3:64,256,128,16,64,32,32,8,1,3,2,0,1",
           "attn:v3:32,128,64,16,32,16,16,8,1,3,2,0,1")
QUICK_ALIAS("gfx950_attention_bf16", "gfx950_attention_f16")
QUICK_ALIAS("gfx950_attention_i8", "gfx950_attention_f16")
QUICK_LIST("gfx950_attention_f32",
           "attn:v3:32,256,128,16,32,32,32,4,1,4,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,4,1,4,2,0,1",
           "attn:v3:64,256,64,16,64,16,16,4,1,4,2,0,1",
           "attn:v3:32,256,32,16,32,16,16,4,1,4,2,0,1",
           "attn:v3:16,256,64,16,16,16,16,4,1,4,2,0,1",
           "attn:v3:32,512,64,16,32,16,16,4,1,3,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,4,1,3,2,0,1",
           "attn:v3:16,128,64,16,16,16,16,4,1,3,2,0,1")
QUICK_ALIAS("gfx950_gemmelementwisegemm_f16", "gfx950_attention_f16")
QUICK_ALIAS("gfx950_gemmelementwisegemm_bf16", "gfx950_attention_f16")
QUICK_ALIAS("gfx950_gemmelementwisegemm_f32", "gfx950_attention_f32")
QUICK_ALIAS("gfx950_convelementwisegemm_f16", "gfx950_attention_f16")
QUICK_ALIAS("gfx950_convelementwisegemm_bf16", "gfx950_attention_f16")
QUICK_ALIAS("gfx950_convelementwisegemm_f32", "gfx950_attention_f32")

QUICK_LIST("gfx950_gemm_f16",
           "v4:256,256,8,128,64,32,8,1,4,2,0,0,1,1",
           "v4:256,128,8,64,64,32,8,1,4,2,0,0,1,1",
           "v4:128,256,8,64,64,32,8,1,4,2,0,0,1,1",
           "v4:128,128,8,64,64,32,8,1,4,2,0,0,1,1",
           "v4:128,128,16,64,32,32,8,1,4,2,0,0,1,1",
           "v4:128,64,16,32,32,32,8,1,4,2,0,0,1,1",
           "v4:64,128,16,32,32,32,8,1,4,2,0,0,1,1",
           "v4:64,64,16,32,32,32,8,1,4,2,0,0,1,1",
           "v4:32,128,16,32,32,32,8,1,4,2,0,0,1,1",
           "v4:32,64,32,16,32,16,8,1,4,2,0,0,1,1",
           "v4:32,32,32,16,16,16,8,1,4,2,0,0,1,1",
           "v4:16,128,16,16,32,16,8,1,4,2,0,0,1,1",
           "v4:16,64,32,16,16,16,8,1,4,2,0,0,1,1",
           "v4:16,64,16,16,16,16,8,1,4,2,0,0,1,1",
           "v4:16,32,16,16,16,16,8,1,4,2,0,0,1,1",
           "v4:32,16,32,16,16,16,8,1,4,2,0,0,1,1",
           "v4:64,16,32,16,16,16,8,1,4,2,0,0,1,1",
           "v4:64,64,8,32,32,16,8,1,4,2,0,0,1,1")
QUICK_ALIAS("gfx950_gemm_bf16", "gfx950_gemm_f16")
QUICK_LIST("gfx950_gemm_f32",
           "v4:256,256,8,128,64,32,4,1,4,2,0,0,1,1",
           "v4:256,128,8,64,64,32,4,1,4,2,0,0,1,1",
           "v4:128,256,8,64,64,32,4,1,4,2,0,0,1,1",
           "v4:128,128,8,64,64,32,4,1,4,2,0,0,1,1",
           "v4:128,128,16,64,32,32,4,1,4,2,0,0,1,1",
           "v4:128,64,16,32,32,32,4,1,4,2,0,0,1,1",
           "v4:64,128,16,32,32,32,4,1,4,2,0,0,1,1",
           "v4:64,64,16,32,32,32,4,1,4,2,0,0,1,1",
           "v4:32,128,16,32,32,32,4,1,4,2,0,0,1,1",
           "v4:32,64,32,16,32,16,4,1,4,2,0,0,1,1",
           "v4:32,32,32,16,16,16,4,1,4,2,0,0,1,1",
           "v4:16,128,16,16,32,16,4,1,4,2,0,0,1,1",
           "v4:16,64,32,16,16,16,4,1,4,2,0,0,1,1",
           "v4:16,64,16,16,16,16,4,1,4,2,0,0,1,1",
           "v4:16,32,16,16,16,16,4,1,4,2,0,0,1,1",
           "v4:32,16,32,16,16,16,4,1,4,2,0,0,1,1",
           "v4:64,16,32,16,16,16,4,1,4,2,0,0,1,1",
           "v4:64,64,8,32,32,16,4,1,4,2,0,0,1,1")
QUICK_LIST("gfx950_gemm_i8",
           "v4:256,256,8,128,64,32,16,1,4,2,0,0,1,1",
           "v4:256,128,8,64,64,32,16,1,4,2,0,0,1,1",
           "v4:128,256,8,64,64,32,16,1,4,2,0,0,1,1",
           "v4:128,128,8,64,64,32,16,1,4,2,0,0,1,1",
           "v4:128,128,16,64,32,32,16,1,4,2,0,0,1,1",
           "v4:128,64,16,32,32,32,16,1,4,2,0,0,1,1",
           "v4:64,128,16,32,32,32,16,1,4,2,0,0,1,1",
           "v4:64,64,16,32,32,32,16,1,4,2,0,0,1,1",
           "v4:32,128,16,32,32,32,16,1,4,2,0,0,1,1",
           "v4:32,64,32,16,32,16,16,1,4,2,0,0,1,1",
           "v4:32,32,32,16,16,16,16,1,4,2,0,0,1,1",
           "v4:16,128,16,16,32,16,16,1,4,2,0,0,1,1",
           "v4:16,64,32,16,16,16,16,1,4,2,0,0,1,1",
           "v4:16,64,16,16,16,16,16,1,4,2,0,0,1,1",
           "v4:16,32,16,16,16,16,16,1,4,2,0,0,1,1",
           "v4:32,16,32,16,16,16,16,1,4,2,0,0,1,1",
           "v4:64,16,32,16,16,16,16,1,4,2,0,0,1,1",
           "v4:64,64,8,32,32,16,16,1,4,2,0,0,1,1")
QUICK_ALIAS("gfx950_gemm_fp8", "gfx950_gemm_i8")
QUICK_LIST("gfx950_gemm_fp4",
           "v4:256,256,8,128,64,32,32,1,4,2,0,0,1,1",
           "v4:256,128,8,64,64,32,32,1,4,2,0,0,1,1",
           "v4:128,256,8,64,64,32,32,1,4,2,0,0,1,1",
           "v4:128,128,8,64,64,32,32,1,4,2,0,0,1,1",
           "v4:128,128,16,64,32,32,32,1,4,2,0,0,1,1",
           "v4:128,64,16,32,32,32,32,1,4,2,0,0,1,1",
           "v4:64,128,16,32,32,32,32,1,4,2,0,0,1,1",
           "v4:64,64,16,32,32,32,32,1,4,2,0,0,1,1",
           "v4:32,128,16,32,32,32,32,1,4,2,0,0,1,1",
           "v4:32,64,32,16,32,16,32,1,4,2,0,0,1,1",
           "v4:32,32,32,16,16,16,32,1,4,2,0,0,1,1",
           "v4:16,128,16,16,32,16,32,1,4,2,0,0,1,1",
           "v4:16,64,32,16,16,16,32,1,4,2,0,0,1,1",
           "v4:16,64,16,16,16,16,32,1,4,2,0,0,1,1",
           "v4:16,32,16,16,16,16,32,1,4,2,0,0,1,1",
           "v4:32,16,32,16,16,16,32,1,4,2,0,0,1,1",
           "v4:64,16,32,16,16,16,32,1,4,2,0,0,1,1",
           "v4:64,64,8,32,32,16,32,1,4,2,0,0,1,1")

QUICK_LIST("gfx942_attention_f16",
           "attn:v3:32,256,256,16,32,32,32,8,1,2,2,0,1",
           "attn:v3:64,256,256,16,64,32,32,8,1,2,2,0,1",
           "attn:v3:64,256,128,16,64,32,32,8,1,1,2,0,1",
           "attn:v3:32,256,128,16,32,32,32,8,1,2,2,0,1",
           "attn:v3:32,256,128,16,32,32,32,8,1,1,2,0,1",
           "attn:v3:64,256,64,16,64,16,16,8,1,1,2,0,1",
           "attn:v3:128,256,16,16,32,16,16,8,1,1,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,8,1,1,2,0,1",
           "attn:v3:32,128,64,16,32,16,16,8,1,1,2,0,1",
           "attn:v3:16,128,64,16,16,16,16,8,1,1,2,0,1",
           "attn:v3:16,32,64,16,16,16,16,8,1,1,2,0,1")
QUICK_ALIAS("gfx942_attention_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_attention_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_attention_i8", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_gemmelementwisegemm_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_gemmelementwisegemm_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_gemmelementwisegemm_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_convelementwisegemm_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_convelementwisegemm_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx942_convelementwisegemm_f32", "gfx942_attention_f16")
QUICK_LIST("gfx942_gemm_f16",
           "v4:256,128,4,128,32,32,8,1,2,2,0,0,1,1",
           "v4:256,128,4,64,64,32,8,1,2,2,0,0,1,1",
           "v4:128,128,8,64,64,32,8,1,1,2,0,0,1,1",
           "v4:128,128,4,64,64,32,8,1,2,2,0,0,1,1",
           "v4:64,128,8,32,64,32,8,1,2,2,0,0,1,1",
           "v4:64,64,8,32,32,32,8,1,2,2,0,0,1,1",
           "v4:32,64,16,16,32,16,8,1,2,2,0,0,1,1",
           "v4:16,64,16,16,16,16,8,1,2,2,0,0,1,1",
           "v4:64,64,4,32,32,16,8,1,2,2,0,0,1,1")
QUICK_ALIAS("gfx942_gemm_bf16", "gfx942_gemm_f16")
QUICK_LIST("gfx942_gemm_f32",
           "v4:256,128,4,128,32,32,4,1,2,2,0,0,1,1",
           "v4:256,128,4,64,64,32,4,1,2,2,0,0,1,1",
           "v4:128,128,8,64,64,32,4,1,1,2,0,0,1,1",
           "v4:128,128,4,64,64,32,4,1,2,2,0,0,1,1",
           "v4:64,128,8,32,64,32,4,1,2,2,0,0,1,1",
           "v4:64,64,8,32,32,32,4,1,2,2,0,0,1,1",
           "v4:32,64,16,16,32,16,4,1,2,2,0,0,1,1",
           "v4:16,64,16,16,16,16,4,1,2,2,0,0,1,1",
           "v4:64,64,4,32,32,16,4,1,2,2,0,0,1,1")
QUICK_LIST("gfx942_gemm_i8",
           "v4:256,128,4,128,32,32,16,1,2,2,0,0,1,1",
           "v4:256,128,4,64,64,32,16,1,2,2,0,0,1,1",
           "v4:128,128,8,64,64,32,16,1,1,2,0,0,1,1",
           "v4:128,128,4,64,64,32,16,1,2,2,0,0,1,1",
           "v4:64,128,8,32,64,32,16,1,2,2,0,0,1,1",
           "v4:64,64,8,32,32,32,16,1,2,2,0,0,1,1",
           "v4:32,64,16,16,32,16,16,1,2,2,0,0,1,1",
           "v4:16,64,16,16,16,16,16,1,2,2,0,0,1,1",
           "v4:64,64,4,32,32,16,16,1,2,2,0,0,1,1")
QUICK_ALIAS("gfx942_gemm_fp8", "gfx942_gemm_i8")

QUICK_ALIAS("gfx90a_attention_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_attention_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_attention_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_attention_i8", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_gemmelementwisegemm_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_gemmelementwisegemm_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_gemmelementwisegemm_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_convelementwisegemm_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_convelementwisegemm_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_convelementwisegemm_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx90a_gemm_f16", "gfx942_gemm_f16")
QUICK_ALIAS("gfx90a_gemm_bf16", "gfx942_gemm_f16")
QUICK_ALIAS("gfx90a_gemm_f32", "gfx942_gemm_f32")
QUICK_ALIAS("gfx90a_gemm_i8", "gfx942_gemm_i8")

QUICK_ALIAS("gfx908_attention_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_attention_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_attention_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_attention_i8", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_gemmelementwisegemm_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_gemmelementwisegemm_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_gemmelementwisegemm_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_convelementwisegemm_f16", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_convelementwisegemm_bf16", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_convelementwisegemm_f32", "gfx942_attention_f16")
QUICK_ALIAS("gfx908_gemm_f16", "gfx942_gemm_f16")
QUICK_ALIAS("gfx908_gemm_bf16", "gfx942_gemm_f16")
QUICK_ALIAS("gfx908_gemm_f32", "gfx942_gemm_f32")
QUICK_ALIAS("gfx908_gemm_i8", "gfx942_gemm_i8")

QUICK_LIST("gfx1100_attention_f16",
           "attn:v3:64,256,256,16,64,32,16,8,1,1,2,0,1",
           "attn:v3:32,256,256,16,32,32,16,8,1,2,2,0,1",
           "attn:v3:64,256,128,16,64,16,16,8,1,1,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,2,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,1,2,0,1",
           "attn:v3:64,256,64,16,64,16,16,8,1,1,2,0,1",
           "attn:v3:64,256,16,16,16,16,16,8,1,1,2,0,1",
           "attn:v3:32,128,64,16,32,16,16,8,1,1,2,0,1",
           "attn:v3:16,128,128,16,16,16,16,8,1,1,2,0,1",
           "attn:v3:16,64,128,16,16,16,16,8,1,1,2,0,1",
           "attn:v3:16,16,128,16,16,16,16,8,1,1,2,0,1")
QUICK_ALIAS("gfx1100_attention_bf16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1100_attention_i8", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1100_gemmelementwisegemm_f16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1100_gemmelementwisegemm_bf16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1100_convelementwisegemm_f16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1100_convelementwisegemm_bf16", "gfx1100_attention_f16")
QUICK_LIST("gfx1100_gemm_f16",
           "v4:256,128,4,64,64,16,8,1,2,2,0,0,1,1",
           "v4:128,128,4,64,32,16,8,1,2,2,0,0,1,1",
           "v4:128,64,4,32,32,16,8,1,2,2,0,0,1,1",
           "v4:64,64,8,32,32,16,8,1,2,2,0,0,1,1",
           "v4:16,128,8,16,32,16,8,1,2,2,0,0,1,1",
           "v4:16,64,16,16,16,16,8,1,2,2,0,0,1,1",
           "v4:64,64,4,32,16,16,8,1,2,2,0,0,1,1")
QUICK_ALIAS("gfx1100_gemm_bf16", "gfx1100_gemm_f16")
QUICK_LIST("gfx1100_gemm_f32",
           "v4:256,128,4,64,64,16,4,1,2,2,0,0,1,1",
           "v4:128,128,4,64,32,16,4,1,2,2,0,0,1,1",
           "v4:128,64,4,32,32,16,4,1,2,2,0,0,1,1",
           "v4:64,64,8,32,32,16,4,1,2,2,0,0,1,1",
           "v4:16,128,8,16,32,16,4,1,2,2,0,0,1,1",
           "v4:16,64,16,16,16,16,4,1,2,2,0,0,1,1",
           "v4:64,64,4,32,16,16,4,1,2,2,0,0,1,1")
QUICK_LIST("gfx1100_gemm_i8",
           "v4:256,128,4,64,64,16,16,1,2,2,0,0,1,1",
           "v4:128,128,4,64,32,16,16,1,2,2,0,0,1,1",
           "v4:128,64,4,32,32,16,16,1,2,2,0,0,1,1",
           "v4:64,64,8,32,32,16,16,1,2,2,0,0,1,1",
           "v4:16,128,8,16,32,16,16,1,2,2,0,0,1,1",
           "v4:16,64,16,16,16,16,16,1,2,2,0,0,1,1",
           "v4:64,64,4,32,16,16,16,1,2,2,0,0,1,1")

QUICK_ALIAS("gfx1200_attention_f16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1200_attention_bf16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1200_attention_i8", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1200_gemmelementwisegemm_f16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1200_gemmelementwisegemm_bf16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1200_convelementwisegemm_f16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1200_convelementwisegemm_bf16", "gfx1100_attention_f16")
QUICK_ALIAS("gfx1200_gemm_f16", "gfx1100_gemm_f16")
QUICK_ALIAS("gfx1200_gemm_bf16", "gfx1100_gemm_f16")
QUICK_ALIAS("gfx1200_gemm_f32", "gfx1100_gemm_f32")
QUICK_ALIAS("gfx1200_gemm_i8", "gfx1100_gemm_i8")
QUICK_ALIAS("gfx1200_gemm_fp8", "gfx1100_gemm_i8")

QUICK_LIST("sm_90_attention_f16",
           "attn:v3:64,256,128,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:128,256,128,16,128,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,64,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,128,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:128,256,16,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,32,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,64,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:16,64,64,16,16,16,16,8,1,3,2,0,1")

QUICK_LIST("sm_90_attention_f32",
           "attn:v3:32,128,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,128,64,16,32,8,8,8,1,4,2,0,1",
           "attn:v3:32,128,8,16,8,8,8,8,1,4,2,0,1",
           "attn:v3:16,64,32,16,16,8,8,8,1,3,2,0,1")

QUICK_LIST("sm_90_gemm_f16",
           "v4:128,128,8,64,64,16,8,1,4,2,0,0,1,1",
           "v4:128,128,4,32,64,16,8,1,4,2,0,0,1,1",
           "v4:64,64,8,32,32,16,8,1,4,2,0,0,1,1",
           "v4:16,64,8,16,16,16,8,1,4,2,0,0,1,1",
           "v4:32,32,4,16,16,16,8,1,4,2,0,0,1,1")

QUICK_ALIAS("sm_90_attention_bf16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_gemmelementwisegemm_f16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_gemmelementwisegemm_bf16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_gemmelementwisegemm_f32", "sm_90_attention_f32")
QUICK_ALIAS("sm_90_gemm_bf16", "sm_90_gemm_f16")
QUICK_ALIAS("sm_90_gemm_f32", "sm_90_gemm_f16")
QUICK_ALIAS("sm_80_attention_f16", "sm_90_attention_f16")
QUICK_ALIAS("sm_80_attention_bf16", "sm_90_attention_f16")
QUICK_ALIAS("sm_80_attention_f32", "sm_90_attention_f32")
QUICK_ALIAS("sm_80_gemmelementwisegemm_f16", "sm_90_attention_f16")
QUICK_ALIAS("sm_80_gemmelementwisegemm_bf16", "sm_90_attention_f16")
QUICK_ALIAS("sm_80_gemmelementwisegemm_f32", "sm_90_attention_f32")
QUICK_ALIAS("sm_80_gemm_f16", "sm_90_gemm_f16")
QUICK_ALIAS("sm_80_gemm_bf16", "sm_90_gemm_f16")
QUICK_ALIAS("sm_80_gemm_f32", "sm_90_gemm_f16")
