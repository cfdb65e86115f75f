# Compiles a file that ends with compare.h for the GPU and for the host, runs the first in the
# emulator, and has the second check its results.
#
#   compare-with-host.sh TEMP FILE.c CHIP [CLANG-FLAG...]
set -eu
temp=$1 source=$2 chip=$3
shift 3
flags="-O2 -ffp-contract=off -fno-math-errno -Xclang -ffloat16-excess-precision=none -Wno-psabi"
flags="$flags -DCHIP=0x${chip#gfx}"

clang $flags "$@" --target=amdgcn-amd-amdhsa -mcpu="$chip" -nogpulib -ffreestanding \
  "$source" -o "$temp.hsaco"
clang $flags "$@" -O0 -Qunused-arguments "$source" -lm -o "$temp.host"
"$temp.host" launch "$chip" > "$temp.json"
wavefuse-run --device emulator --code-object "$temp.hsaco" --launch "$temp.json" --out out="$temp.npy"
"$temp.host" check "$temp.npy"
