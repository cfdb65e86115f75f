#!/usr/bin/env bash
# Links twice in this folder. The third time it kills the worker that called it, as a crash would.
echo >>links
if (($(wc -l <links) == 3)); then kill -KILL "$PPID"; else exec ld.lld "$@"; fi
