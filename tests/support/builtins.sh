#!/usr/bin/env bash
# Prints PoCL's copy $1 of Clang's OpenCL header, without the functions that the project at $2 never
# names. Reading the whole header is half of what PoCL spends on a small program.
set -euo pipefail
cd "$2"

grep -rhoI '[a-z][a-z0-9_]*' kernels plugin elements tests/*.c tests/support docs README.md | awk '
  NR == FNR { named[$0]; next }
  /^#(ifndef|define) _OPENCL_H_/ { sub("_OPENCL_H_", "GST_CL_TEST_BUILTINS") }
  /^#include/ {
    printf "#include \"%s/pocl_types.h\"\n#include \"%s/_builtin_renames.h\"\n", folder, folder
    sub("\"", "\"" folder "/")
  }
  /__ovld.*\);$/ && match($0, /[a-z0-9_]+\(/) && !(substr($0, RSTART, RLENGTH - 1) in named) { next }
  { print }
' folder="${1%/*}" - "$1"
