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
           "attn:v3:32,256,64,16,32,16,16,8,1,4,2,0,1")
QUICK_ALIAS("gfx950_attention_bf16", "gfx950_attention_f16")
