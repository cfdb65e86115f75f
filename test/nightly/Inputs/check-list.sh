#!/usr/bin/env bash
# check-list.sh OP LIST: compiles each problem for gfx950 and fails if it spills. Where its tensors
# are small enough, also runs it against the reference. Prints a verdict and the flags for each.
set -euo pipefail

# check FLAG...
check() {
  local module launch verdict=compiled most_elements=4000000
  module=$(wavefuse-gen "$@" | wavefuse-driver -c) || return
  wavefuse-run --loop-stats --json <<<"$module" |
    jq -e '[.. | .scratch_bytes? | numbers] | length > 0 and add == 0' >/dev/null || return
  launch=$(wavefuse-driver -c -o /dev/null --launch - <<<"$module") || return
  if (($(jq '[.tensors[] | select(.role != "scratch") | reduce .shape[] as $n (1; . * $n)] | add' \
    <<<"$launch") <= most_elements)); then
    wavefuse-gen - -pv <<<"$module" | wavefuse-run >/dev/null || return
    verdict=verified
  fi
  echo "$verdict $*"
}
export -f check

# shellcheck disable=SC2016 # the inner shell expands them
wavefuse-gen --arch gfx950 --operation "$1" --list "$2" |
  xargs -L 1 -P "$(nproc)" bash -o pipefail -c 'check "$@" || { echo "FAILED $*"; exit 1; }' bash
