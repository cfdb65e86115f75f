#!/usr/bin/env bash
# fetch.sh SOURCE [CMAKE_OPTION...]: builds the manual's examples in ./consumer, as a project that
# fetches wavefuse from a git repository of SOURCE as it is now.
set -euo pipefail
mkdir repository
cp -r "$1"/{CMakeLists.txt,LICENSE,README.md,include,lib,python-free-docs,tools,utils} repository
git -C repository init -q
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.invalid commit -q -m Snapshot
cp -r "$1/python-free-docs/examples" project
cmake -G Ninja -S project -B consumer -DWAVEFUSE_GIT="file://$PWD/repository" "${@:2}" >&2
cmake --build consumer >&2
