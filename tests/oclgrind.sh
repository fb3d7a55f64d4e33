#!/usr/bin/env bash
# Runs the tests of the build at $1 that have small frames on Oclgrind, a simulator that checks every
# access for bounds and races. It takes both shapes of loop.
set -uo pipefail
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >"$scratch/oclgrind.icd"
G_TEST_SRCDIR=$(dirname "$(realpath "$0")")
export G_TEST_SRCDIR GST_PLUGIN_PATH=$build/plugin GST_CL_CACHE_DIR=/dev/null
export OCL_ICD_VENDORS=$scratch/oclgrind.icd OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1
# Oclgrind 21.10 cannot run what LLVM makes of `restrict` in an inlined function.
export OCLGRIND_BUILD_OPTIONS=-Drestrict=
meson compile -C "$build" serial >/dev/null || exit
export OPENCL_LAYERS=$build/tests/libserial.so

# gst-cl asks every device for its UUID and the handles that it imports, and takes an error for "none".
drop_questions() { awk -v RS= -v ORS='\n\n' '!/Function: clGetDeviceInfo/'; }

status=0
for kind in cpu discrete; do
  for tests in 'random:random_chains*' 'limits:absurd*' 'pixel:at_*,position*' 'history:*' \
    'tensor:every*,regions*,fit*' 'redact:regions_are*,margins*' 'compositor:*' 'inputs:*' \
    'fusion:*' 'flow:small_pools*,writing*,a_write*,a_copy*' 'cleanup:small_frames*' \
    'debayer:*pattern*' 'tiles:tiles_give*,codes*' 'geometry:a_mirror*,crops_of*,a_conversion*,copied*' 'scale:long_rows*,nearest_pixels*' \
    'convert:rows_of*' 'neighbours:*'; do
    GST_CL_DEVICE_KIND=$kind GST_CHECKS=${tests#*:} "$build/tests/test-${tests%%:*}" 2>&1 |
      drop_questions >"$scratch/log"
    result=$?
    echo "$kind $tests: $(grep -F '%: Checks' "$scratch/log")"
    if ((result != 0)) || grep -qE '^Invalid|data race|^Oclgrind|Checks: 0' "$scratch/log"; then
      head -n 40 "$scratch/log"
      status=1
    fi
  done
done
exit "$status"
