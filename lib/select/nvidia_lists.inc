/* NVIDIA's lists: the configs that were fastest for some problem on Hopper cards, where sm_80's were
 * timed too, and a few that fit where those do not. gemm's also serve gemm_gemm's pairs. */

QUICK_LIST("sm_90_attention_f16", MEASURED,
           "attn:v3:64,256,192,16,64,16,16,8,1,6,2,0,1",
           "attn:v3:80,256,192,16,80,16,16,8,1,6,2,0,1",
           "attn:v3:80,256,192,16,80,16,16,8,1,5,2,0,1",
           "attn:v3:128,256,128,16,128,16,16,8,1,6,2,0,1",
           "attn:v3:128,256,128,16,128,16,16,8,1,5,2,0,1",
           "attn:v3:64,256,128,16,64,16,16,8,1,6,2,0,1",
           "attn:v3:64,256,128,16,64,16,16,8,1,5,2,0,1",
           "attn:v3:48,256,256,16,48,16,16,8,1,6,2,0,1",
           "attn:v3:64,256,256,16,64,16,16,8,1,6,2,0,1",
           "attn:v3:64,256,256,16,64,16,16,8,1,5,2,0,1",
           "attn:v3:64,256,128,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,64,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:48,256,64,16,48,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,256,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,128,128,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,16,16,32,16,16,8,1,4,2,0,1")

QUICK_LIST("sm_90_attention_fp8", MEASURED,
           "attn:v3:64,256,192,16,64,16,16,8,1,6,2,0,1",
           "attn:v3:64,256,192,16,64,16,16,8,1,5,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,6,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,5,2,0,1",
           /* Latent attention's decode borrows this. In the list above it would win the near ties
            * of ordinary decodes, at which it is 1% to 2% slower. */
           "attn:v3:32,256,64,16,32,16,16,8,1,5,2,0,1",
           "attn:v3:128,128,128,16,128,16,16,8,1,6,2,0,1",
           "attn:v3:128,128,128,16,128,16,16,8,1,5,2,0,1",
           "attn:v3:96,128,128,16,96,16,16,8,1,6,2,0,1",
           "attn:v3:96,128,128,16,96,16,16,8,1,5,2,0,1",
           "attn:v3:64,128,128,16,64,16,16,8,1,6,2,0,1",
           "attn:v3:64,128,128,16,64,16,16,8,1,5,2,0,1",
           "attn:v3:64,128,64,16,64,16,16,8,1,5,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:64,256,16,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,128,64,16,32,16,16,8,1,4,2,0,1")

QUICK_LIST("sm_80_attention_f16", MEASURED,
           "attn:v3:16,256,64,16,16,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,128,16,32,32,16,8,1,4,2,0,1",
           "attn:v3:64,256,16,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:16,128,128,16,16,16,16,8,1,4,2,0,1")

QUICK_LIST("sm_90_attention_f32", MEASURED,
           "attn:v3:32,256,128,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,128,64,16,32,8,8,8,1,4,2,0,1",
           "attn:v3:16,64,32,16,16,8,8,8,1,3,2,0,1")

QUICK_LIST("sm_90_attention_bwd_f16", MEASURED,
           "attn:v3:96,256,128,16,96,16,16,8,1,6,2,0,1",
           "attn:v3:96,256,128,16,96,16,16,8,1,5,2,0,1",
           "attn:v3:64,256,128,16,64,16,16,8,1,6,2,0,1",
           "attn:v3:64,256,128,16,64,16,16,8,1,5,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,6,2,0,1",
           "attn:v3:32,256,128,16,32,16,16,8,1,5,2,0,1",
           "attn:v3:32,128,128,16,32,16,16,8,1,6,2,0,1",
           "attn:v3:32,128,128,16,32,16,16,8,1,5,2,0,1",
           "attn:v3:64,256,64,16,64,16,16,8,1,4,2,0,1",
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:32,64,64,16,32,16,16,8,1,4,2,0,1")

QUICK_LIST("sm_80_attention_bwd_f16", MEASURED,
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:16,256,64,16,16,16,16,8,1,4,2,0,1",
           "attn:v3:32,64,64,16,32,16,16,8,1,4,2,0,1",
           "attn:v3:16,64,64,16,16,16,16,8,1,4,2,0,1")

QUICK_LIST("sm_90_gemm_f16", MEASURED,
           "v4:128,256,8,16,256,16,8,1,6,2,0,0,1,1",
           "v4:128,128,8,16,128,16,8,1,6,2,0,0,1,1",
           "v4:64,128,8,16,128,16,8,1,6,2,0,0,1,1",
           "v4:128,64,8,16,64,16,8,1,6,2,0,0,1,1",
           "v4:64,64,8,16,64,16,8,1,6,2,0,0,1,1",
           "v4:64,64,16,16,64,16,8,1,6,2,0,0,1,1",
           "v4:256,128,8,256,16,16,8,1,6,2,0,0,1,1",
           "v4:128,64,8,128,16,16,8,1,6,2,0,0,1,1",
           "v4:128,128,8,32,64,16,8,1,4,2,0,0,1,1",
           "v4:64,128,8,32,64,16,8,1,4,2,0,0,1,1",
           "v4:64,64,8,32,32,16,8,1,4,2,0,0,1,1",
           "v4:16,64,8,16,16,16,8,1,4,2,0,0,1,1",
           "v4:32,32,4,16,16,16,8,1,4,2,0,0,1,1")

QUICK_LIST("sm_80_gemm_f16", MEASURED,
           "v4:128,128,8,32,64,16,8,1,4,2,0,0,1,1",
           "v4:64,128,8,32,64,16,8,1,4,2,0,0,1,1",
           "v4:64,64,8,32,32,16,8,1,4,2,0,0,1,1",
           "v4:16,64,8,16,16,16,8,1,4,2,0,0,1,1",
           "v4:32,32,4,16,16,16,8,1,4,2,0,0,1,1")

QUICK_ALIAS("sm_90_attention_bf16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_gemmelementwisegemm_f16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_gemmelementwisegemm_bf16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_gemmelementwisegemm_f32", "sm_90_attention_f32")
QUICK_ALIAS("sm_90_gemm_bf16", "sm_90_gemm_f16")
QUICK_ALIAS("sm_90_gemm_fp8", "sm_80_gemm_f16")
QUICK_ALIAS("sm_90_gemm_f32", "sm_80_gemm_f16")
QUICK_ALIAS("sm_80_attention_bf16", "sm_80_attention_f16")
QUICK_ALIAS("sm_80_attention_f32", "sm_90_attention_f32")
QUICK_ALIAS("sm_80_gemmelementwisegemm_f16", "sm_80_attention_f16")
QUICK_ALIAS("sm_80_gemmelementwisegemm_bf16", "sm_80_attention_f16")
QUICK_ALIAS("sm_80_gemmelementwisegemm_f32", "sm_90_attention_f32")
QUICK_ALIAS("sm_80_gemm_bf16", "sm_80_gemm_f16")
QUICK_ALIAS("sm_80_gemm_f32", "sm_80_gemm_f16")
QUICK_ALIAS("sm_90_attention_bwd_bf16", "sm_90_attention_bwd_f16")
QUICK_ALIAS("sm_80_attention_bwd_bf16", "sm_80_attention_bwd_f16")
QUICK_ALIAS("sm_90_convelementwisegemm_f16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_convelementwisegemm_bf16", "sm_90_attention_f16")
QUICK_ALIAS("sm_90_convelementwisegemm_f32", "sm_90_attention_f32")
QUICK_ALIAS("sm_80_convelementwisegemm_f16", "sm_80_attention_f16")
QUICK_ALIAS("sm_80_convelementwisegemm_bf16", "sm_80_attention_f16")
QUICK_ALIAS("sm_80_convelementwisegemm_f32", "sm_90_attention_f32")
