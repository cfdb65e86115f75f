# Sourced by the tests of the timing model, which run in a scratch folder.
set -euo pipefail

# build CODE: makes k.hsaco and k.json. The lines of CODE are parted by newlines or semicolons.
# It starts with s2 = workgroup, s3 = wave, s[4:7] = a buffer over the tensor `in`, s[8:11] = one
# over `out`, v0 = work-item and v1 = 16 * work-item. Variables choose the rest.
build() {
  local arch=${arch:-gfx950} vgprs=${vgprs:-64} words=$((${mebibytes:-1} << 18))
  local lanes=64 shift=6 format=0x20000 registers=".amdhsa_accum_offset $((vgprs < 256 ? vgprs : 256))"
  case $arch in
  gfx908) registers= ;;
  gfx1*)
    lanes=32 shift=5 format=0x31004000
    registers=$'.amdhsa_wavefront_size32 1\n'".amdhsa_workgroup_processor_mode ${paired:-1}"
    ;;
  esac
  llvm-mc -triple=amdgcn-amd-amdhsa -mcpu="$arch" -filetype=obj -o k.o <<ASM
  .text
  .globl k
  .p2align 8
  .type k, @function
k:
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_load_dwordx2 s[8:9], s[0:1], 8
  s_mov_b32 s6, $((4 * words))
  s_mov_b32 s7, $format
  s_mov_b64 s[10:11], s[6:7]
  v_lshlrev_b32 v1, 4, v0
  v_readfirstlane_b32 s3, v0
  s_lshr_b32 s3, s3, $shift
  s_waitcnt lgkmcnt(0)
${1//;/$'\n'}
  s_endpgm
  .rodata
  .p2align 6
  .amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_group_segment_fixed_size ${lds:-65536}
    .amdhsa_next_free_vgpr $vgprs
    .amdhsa_next_free_sgpr 32
    $registers
  .end_amdhsa_kernel
  .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: $lanes,
     .sgpr_count: 32, .vgpr_count: $vgprs, .vgpr_spill_count: ${spills:-0},
     .max_flat_workgroup_size: 1024}
  .end_amdgpu_metadata
ASM
  ld.lld -shared k.o -o k.hsaco
  jq -n --arg arch "$arch" --argjson words "$words" --argjson grid "${grid:-1}" \
    --argjson block $((lanes * ${waves:-1})) --argjson launches "${launches:-1}" '{arch: $arch,
      tensors: {in: {dtype: "f32", shape: [$words], role: "in"},
                out: {dtype: "f32", shape: [$words], role: "out"}},
      launches: [range($launches) | {kernel: "k", grid: [$grid, 1, 1], block: [$block, 1, 1],
        dynamic_lds_bytes: 0, args: [{offset: 0, tensor: "in"}, {offset: 8, tensor: "out"}]}]}' \
    >k.json
}

run() { wavefuse-run --code-object k.hsaco --launch k.json "$@"; }

# profile FILTER [FLAGS]: the profile of what was built last, through jq.
profile() { run --profile --json "${@:2}" | jq -rc "$1"; }

# loop TRIPS BODY: three scalar instructions, the last a branch, follow the body.
loop() { echo "s_mov_b32 s12, $1; 1: $2; s_sub_u32 s12, s12, 1; s_cmp_lg_u32 s12, 0; s_cbranch_scc1 1b"; }

# repeat COUNT CODE
repeat() { echo ".rept $1; $2; .endr"; }

# cost LABEL CODE: the cycles that one more copy of the code adds to a long run of copies.
cost() {
  build "${setup:-}; $(repeat 40 "$2")"
  local short long
  short=$(profile .cycles)
  build "${setup:-}; $(repeat 80 "$2")"
  long=$(profile .cycles)
  echo "$1: $(((long - short + 20) / 40))"
}

mfma='v_mfma_f32_32x32x8_f16 v[16:31], v[4:5], v[6:7], v[16:31]'
add='v_add_f32 v8, v9, v10'
