#!/usr/bin/env bash
# Links, and then turns each 32-bit v_exp_f32 into v_log_f32, as a faulty compiler might.
set -euo pipefail
ld.lld "$@" | od -An -v -tx1 -w4 | sed -E 's/^ (..) 4([01]) (..) 7([ef])$/ \1 43 \3 7\4/; s/ /\\x/g' |
  while read -r word; do printf %b "$word"; done
