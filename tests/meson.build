test_deps = [
  gst_deps,
  dependency('gstreamer-allocators-1.0', version: gst_version),
  dependency('gstreamer-app-1.0', version: gst_version),
  dependency('gstreamer-controller-1.0', version: gst_version),
  dependency('gstreamer-check-1.0', version: gst_version),
]
support = static_library('support', 'support/elements.c', 'support/picture.c', 'support/rig.c',
  'support/source.c', 'support/usage.c',
  dependencies: test_deps)
shim = static_library('shim', 'support/shim.c',
  dependencies: [gst_deps, opencl_dep.partial_dependency(compile_args: true)])
# For oclgrind.sh.
shared_module('serial', 'support/serial.c', build_by_default: false,
  dependencies: [gst_deps, opencl_dep.partial_dependency(compile_args: true)])

tsan = get_option('b_sanitize') != 'thread' ? [] : static_library('tsan', 'support/tsan.c',
  c_args: '-D_GNU_SOURCE', dependencies: gst_deps)

# Debian's pkg-config file for OpenCV comes only with all of its modules.
has_opencv = (import('fs').exists('/usr/include/opencv4/opencv2/imgproc.hpp') and
  add_languages('cpp', native: false, required: false))
opencv_dep = not has_opencv ? dependency('', required: false) : declare_dependency(
  compile_args: ['-DHAVE_OPENCV', '-DCL_TARGET_OPENCL_VERSION=120', '-isystem/usr/include/opencv4'],
  dependencies: [cc.find_library('opencv_core'), cc.find_library('opencv_imgproc')])

bench = executable('gst-cl-bench',
  'bench/ffmpeg.c', 'bench/limit.c', 'bench/main.c', 'bench/operations.c', 'bench/pipeline.c',
  'bench/scaling.c', 'bench/streams.c', 'bench/workloads.c', has_opencv ? 'bench/opencv.cpp' : [],
  dependencies: [gst_deps, opencl_dep, opencv_dep],
  link_with: support)

# Between them these have both storages, fused and not. "discrete" gives a CPU device a GPU's loops
# and transfers, so that they are tested where there is no GPU.
setups = {
  'buffer': ['GST_CL_STORAGE=buffer', 'GST_CL_FUSE=1'],
  'image-unfused': ['GST_CL_STORAGE=image', 'GST_CL_FUSE=0'],
  'discrete-buffer-unfused': ['GST_CL_DEVICE_KIND=discrete', 'GST_CL_STORAGE=buffer', 'GST_CL_FUSE=0'],
  'discrete-image': ['GST_CL_DEVICE_KIND=discrete', 'GST_CL_STORAGE=image', 'GST_CL_FUSE=1'],
}
all_setups = setups.keys()
two_setups = ['buffer', 'discrete-image']

suites = {
  'convert': ['buffer'],
  'scale': two_setups,
  'geometry': ['buffer', 'discrete-buffer-unfused'],
  'color': ['buffer', 'discrete-buffer-unfused'],
  'debayer': ['buffer', 'discrete-buffer-unfused'],
  'formats': two_setups,
  'kernel': two_setups,
  'floats': two_setups,
  'arguments': two_setups,
  'history': two_setups,
  'inputs': two_setups,
  'lens': two_setups,
  'cleanup': ['buffer', 'discrete-buffer-unfused'],
  'compositor': two_setups,
  'tensor': two_setups,
  'motion': two_setups,
  'redact': ['buffer', 'discrete-buffer-unfused'],
  'fusion': all_setups,
  'flow': all_setups,
  'layout': all_setups,
  'pixel': two_setups,
  'lifecycle': two_setups,
  'api': two_setups,
  'hostile': two_setups,
  'random': all_setups,
  'soak': two_setups,
  'heap': two_setups,
  'limits': ['buffer'],
  'errors': ['buffer'],
  'cache': ['buffer'],
}

# These need programs that `./run test` installs, and exist only where those are.
if find_program('ffmpeg', required: false).found()
  suites += {'ffmpeg': ['buffer']}
endif
if run_command('sh', '-c', 'gst-inspect-1.0 glupload && gst-inspect-1.0 matroskamux', check: false).returncode() == 0
  suites += {'fitting': two_setups}
endif
if run_command('gst-inspect-1.0', 'textoverlay', check: false).returncode() == 0
  suites += {'overlay': ['buffer']}
endif

examples = []
foreach name : ['lasting-frame', 'own-context', 'take-frame']
  examples += executable(name, '../docs/examples' / name + '.c', dependencies: [test_deps, gstcl_dep])
endforeach
# For the linter. The install test and `./run fuzz` build these in their own ways.
static_library('linted', '../docs/examples/sepia/gstsepia.c', 'fuzz.c', 'support/tsan.c',
  c_args: '-D_GNU_SOURCE', include_directories: '../elements', dependencies: gstcl_dep)
if has_opencv
  examples += executable('umat', '../docs/examples/umat.cpp',
    dependencies: [test_deps, gstcl_dep, opencv_dep])
  if (has_typelib and run_command('sh', '-c', 'gst-inspect-1.0 x264enc && ' +
        'python3 -c "import gi, onnx, onnxruntime, pyopencl"', check: false).returncode() == 0)
    suites += {'docs': ['buffer']}
  endif
endif
if import('fs').exists('/etc/OpenCL/vendors/pocl.icd')
  suites += {'devices': ['buffer']}
endif

test_env = [
  'G_TEST_SRCDIR=' + meson.current_source_dir(),
  'G_TEST_BUILDDIR=' + meson.current_build_dir(),
  'GST_PLUGIN_PATH=' + plugin_dir,
  'GI_TYPELIB_PATH=' + plugin_dir,
  'GST_REGISTRY=' + meson.current_build_dir() / 'registry.bin',
  # Saving programs costs PoCL a fifth more, and it keeps them anyway. The cache has its own suite.
  'GST_CL_CACHE_DIR=/dev/null',
  # So that the tests of the heap see all of GLib's allocations.
  'G_SLICE=always-malloc',
]
# These watch the plugin's calls and its memory. The others mostly wait for the compiler, which
# meson's poisoning of freed memory slows down.
watched = ['errors', 'flow', 'hostile', 'lifecycle', 'soak']
foreach name, suite_setups : suites
  program = executable('test-' + name, name + '.c',
    c_args: ['-D_GNU_SOURCE', '-DHAS_TEXT=@0@'.format(pango_dep.found().to_int())],
    dependencies: [test_deps, name == 'api' ? gstcl_dep : []],
    link_with: support,
    link_whole: [tsan, name in watched ? shim : []],
    export_dynamic: true)
  foreach setup : suite_setups
    # `./run test --all` takes each suite's first setup to other drivers, and `./run sanitize` takes
    # its last. Neither can be done for those that start other programs.
    groups = []
    if name not in ['devices', 'docs', 'ffmpeg']
      groups += setup == suite_setups[0] ? ['portable'] : []
      # heap has a malloc() of its own, as the sanitizers do.
      groups += setup == suite_setups[-1] and name != 'heap' ? ['sanitized'] : []
    endif
    test(name + '-' + setup, program,
      env: test_env + setups[setup] + (name in watched ? [] : ['MALLOC_PERTURB_=0']),
      suite: [name] + groups, depends: [plugin, typelib, examples], timeout: 900)
  endforeach
endforeach

test('install', find_program('install.sh'), args: meson.project_build_root(),
  env: test_env, suite: 'install', depends: [plugin, typelib], timeout: 900)
