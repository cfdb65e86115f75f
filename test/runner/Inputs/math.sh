#!/bin/bash
# math.sh CHIP: applies functions of the math dialect on the device and on the CPU, and prints each
# result that differs. RUNNER is mlir-runner with its flags. Without it, this writes the program.
set -euo pipefail
# The last four are a subnormal, the infinities and NaN.
numbers=(0.0 1.0 -1.0 2.0 0.5 -2.5 1.0000001 0.99999 1.0e-6 -1.0e-6 3.1415927 -1000.25 12345.0 30.0 -80.0 88.5 89.0 -200.0
  0x000116C2 0x7F800000 0xFF800000 0x7FC00000)
unary=(exp exp2 expm1 log log2 log10 log1p sin cos tanh erf rsqrt sqrt floor ceil absf round roundeven trunc)
count=${#numbers[@]}
calls=("${unary[@]/%/ %x}" 'powf %x, %two' 'powf %two, %x' 'copysign %two, %x' 'fma %x, %two, %two' 'isnan %x' 'isfinite %x'
  'cos %x fastmath<afn>')

# The product keeps the function on the device, and the numbers from being folded.
module() {
  cat <<END
!t = tensor<${count}xf32>
!flags = tensor<${count}xi1>
!all = tensor<${#calls[@]}x${count}xf32>
func.func @"all.functions"(%a: tensor<1x${count}xf32>, %b: tensor<${count}x${count}xf32>) -> !all {
  %zeros = arith.constant dense<0.0> : tensor<1x${count}xf32>
  %two = arith.constant dense<2.0> : !t
  %given = arith.constant dense<[$(IFS=,; echo "${numbers[*]}")]> : !t
  %product = linalg.matmul ins(%a, %b : tensor<1x${count}xf32>, tensor<${count}x${count}xf32>)
      outs(%zeros : tensor<1x${count}xf32>) -> tensor<1x${count}xf32>
  %row = tensor.collapse_shape %product [[0, 1]] : tensor<1x${count}xf32> into !t
  %always = arith.cmpf ord, %row, %row : !t
  %x = arith.select %always, %given, %two : !flags, !t
  %all0 = tensor.empty() : !all
END
  for i in "${!calls[@]}"; do
    if [[ ${calls[i]} == is* ]]; then
      echo "%flags$i = math.${calls[i]} : !t  %y$i = arith.uitofp %flags$i : !flags to !t"
    else
      echo "%y$i = math.${calls[i]} : !t"
    fi
    echo "%all$((i + 1)) = tensor.insert_slice %y$i into %all${i}[$i, 0] [1, $count] [1, 1] : !t into !all"
  done
  echo "return %all${#calls[@]} : !all }"
}

graph=$(module | wavefuse-gen - -pr)
program=$(wavefuse-driver -kernel-pipeline=highlevel,full -host-pipeline=full --arch "$1" <<<"$graph")
(($(grep -c gpu.launch_func <<<"$program") > ${#calls[@]}))
[[ ${RUNNER-} ]] || exec cat <<<"$program"

results() { $RUNNER | sed '/sizes =/d; s/-nan/nan/g' | tr -s '[], ' '\n' | grep .; }
want=$(wavefuse-driver -host-pipeline=full <<<"$graph" | results)
got=$(results <<<"$program")
paste <(for call in "${calls[@]}"; do printf "${call%% *} %s\n" "${numbers[@]}"; done) <(echo "$want") <(echo "$got") |
  awk 'function abs(x) { return x < 0 ? -x : x }
    { slack = $1 == "expm1" ? 1e-7 : 0 } # on the CPU, upstream subtracts 1 from exp
    NF != 4 || ($3 $4 ~ /nan|inf/ ? $3 "" != $4 "" : abs($3 - $4) > 2e-5 * abs($3) + slack) { print; failed = 1 }
    END { exit failed }'
