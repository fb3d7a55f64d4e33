test_deps = [
  gst_deps,
  dependency('gstreamer-app-1.0', version: gst_version),
  dependency('gstreamer-controller-1.0', version: gst_version),
  dependency('gstreamer-check-1.0', version: gst_version),
]
support = static_library('support', 'support/codes.c', 'support/elements.c', 'support/findings.c',
  'support/light.c', 'support/onnx.c', 'support/picture.c', 'support/rig.c', 'support/samples.c',
  'support/source.c', 'support/suite.c', 'support/usage.c',
  dependencies: [test_deps, opencl_dep.partial_dependency(compile_args: true)])
shim = static_library('shim', 'support/guise.c', 'support/imports.c', 'support/shim.c',
  dependencies: [gst_deps, opencl_dep.partial_dependency(compile_args: true)])
subdir('support/driver')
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
  'bench/decoder.c', 'bench/ffmpeg.c', 'bench/fusion.c', 'bench/limit.c', 'bench/live.c',
  'bench/main.c', 'bench/npp.c', 'bench/operations.c', 'bench/pipeline.c',
  'bench/scaling.c', 'bench/streams.c', 'bench/workloads.c', has_opencv ? 'bench/opencv.cpp' : [],
  dependencies: [gstcl_dep, opencv_dep],
  link_with: support)

# "cpu" and "discrete" are what users run. "discrete" gives a CPU device a GPU's loops, transfers
# and builds, so that they are tested where there is no GPU. "unfused" is for the suites about fusing.
setups = {
  'cpu': ['GST_CL_FUSE=1'],
  'discrete': ['GST_CL_FUSE=1', 'GST_CL_DEVICE_KIND=discrete'],
  'unfused': ['GST_CL_FUSE=0', 'GST_CL_DEVICE_KIND=discrete'],
  # An integrated GPU whose driver does not work in place, and that has few registers.
  'mapped': ['GST_CL_FUSE=1', 'GST_CL_DEVICE_KIND=integrated', 'GST_CL_TRAITS=-in-place,few-registers'],
  # NVIDIA's own driver, and support/driver with two of PoCL's devices. Each has a registry of its
  # own, because what GStreamer's nvcodec plugin registers depends on the driver.
  'gpu': ['GST_REGISTRY=' + meson.current_build_dir() / 'registry-gpu.bin'],
  'standin': ['GST_REGISTRY=' + meson.current_build_dir() / 'registry-standin.bin',
    'TEST_CUDA=stand-in', 'LD_LIBRARY_PATH=' + stand_in_folder,
    'OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd', 'POCL_DEVICES=basic pthread',
    'GST_CL_DEVICE_KIND=discrete'],
}
both = ['cpu', 'discrete']

# The slowest come first, so that no core is left idle at the end.
suites = {
  'live': both,
  'scale': both,
  'cleanup': ['cpu', 'mapped', 'discrete'],
  'tiles': ['cpu', 'mapped', 'discrete'],
  'random': ['cpu', 'unfused', 'discrete'],
  'lifecycle': ['cpu', 'mapped', 'discrete'],
  'hostile': ['cpu', 'mapped', 'discrete'],
  'heap': both,
  'soak': ['cpu', 'mapped', 'discrete'],
  'privacy': both,
  'fusion': ['cpu', 'unfused', 'discrete'],
  'compositor': both,
  'convert': both,
  'formats': both,
  'hdr': both,
  'interlace': both,
  'floats': both,
  'tensor': both,
  'geometry': both,
  'color': both,
  'debayer': both,
  'mosaics': both,
  'sensors': both,
  'equalize': both,
  'autocolor': ['cpu', 'mapped', 'discrete'],
  'stabilize': both,
  'kernel': ['cpu', 'mapped', 'discrete'],
  'arguments': both,
  'history': both,
  'inputs': both,
  'lens': both,
  'views': ['cpu', 'mapped', 'discrete'],
  'sightings': both,
  'motion': ['cpu', 'mapped', 'discrete'],
  'redact': both,
  'marks': ['cpu'],
  'masks': both,
  'alpha': both,
  'branch': ['cpu'],
  'track': ['cpu'],
  'infer': both,
  'models': ['cpu'],
  'foreign': both,
  'effects': both,
  'advice': ['cpu'],
  'flow': ['cpu', 'mapped', 'discrete'],
  'layout': ['cpu', 'mapped', 'discrete'],
  'pixel': both,
  'neighbours': both,
  'api': ['cpu', 'mapped', 'discrete'],
  'changes': both,
  'graph': both,
  'dmabuf': ['cpu', 'mapped', 'discrete'],
  'cuda': ['gpu', 'standin'],
  'decoder': ['gpu'],
  'limits': ['cpu'],
  'errors': ['cpu'],
  'cache': ['cpu'],
}

# These mostly repeat what the same suite proves in another set-up, so only `./run test --all`, or
# naming the suite, runs them.
repeats = ['alpha-cpu', 'autocolor-mapped', 'kernel-mapped', 'motion-mapped',
  'soak-mapped', 'arguments-cpu', 'changes-cpu', 'effects-cpu', 'fitting-cpu', 'foreign-cpu',
  'fusion-cpu', 'heap-discrete',
  'history-cpu', 'hostile-cpu', 'inputs-cpu', 'kernel-cpu', 'masks-cpu', 'random-unfused', 'soak-cpu']

# Compiling kernels takes most of the suites' time. So in the quick set-up a suite's tests share a
# process, in which PoCL loads its library once, and PoCL inlines nothing and reads a shorter header.
# The `inlined` runs still get the code that users get, as all do in `./run test --all`.
inlined = ['formats-cpu', 'neighbours-cpu', 'random-cpu']
pocl_header = '/usr/share/pocl/include/opencl-c.h'
pocl_flags = ''
builtins = []
if import('fs').exists(pocl_header) and not meson.project_build_root().contains(' ')
  builtins = custom_target(output: 'builtins.h', capture: true, build_always_stale: true,
    command: [find_program('support/builtins.sh'), pocl_header, meson.project_source_root()])
  # PoCL has no option of its own for a header, and passes on whatever a tab joins to a -D.
  pocl_flags = '-D_OPENCL_H_\t-include\t' + builtins.full_path()
endif
add_test_setup('quick', is_default: true, exclude_suites: 'repeats',
  env: ['CK_FORK=no', 'POCL_EXTRA_BUILD_FLAGS=-Dalways_inline=noinline ' + pocl_flags])
add_test_setup('all', env: 'TEST_ALL=1')

if analytics_dep.found()
  suites += {'analytics': ['cpu']}
endif

# These need programs that `./run test` installs, and exist only where those are.
if find_program('ffmpeg', required: false).found()
  suites += {'ffmpeg': ['cpu']}
endif
if run_command('sh', '-c', 'gst-inspect-1.0 glupload && gst-inspect-1.0 matroskamux', check: false).returncode() == 0
  suites += {'fitting': both}
endif
if run_command('gst-inspect-1.0', 'textoverlay', check: false).returncode() == 0
  suites += {'overlay': ['cpu']}
endif

examples = []
foreach name : ['lasting-frame', 'own-context', 'take-frame']
  examples += executable(name, '../docs/examples' / name + '.c', dependencies: [test_deps, gstcl_dep])
endforeach
# For the linter. The install test, `./run fuzz` and `./run offline` build these in their own ways.
static_library('linted', '../docs/examples/sepia/gstsepia.c', 'fuzz.c', 'offline/idle.c',
  'support/tsan.c',
  c_args: '-D_GNU_SOURCE', include_directories: '../elements', dependencies: gstcl_dep)
if has_opencv
  examples += executable('umat', '../docs/examples/umat.cpp',
    dependencies: [test_deps, gstcl_dep, opencv_dep])
  if (has_typelib and run_command('sh', '-c', 'gst-inspect-1.0 x264enc && ' +
        'python3 -c "import gi, onnx, onnxruntime, pyopencl"', check: false).returncode() == 0)
    suites += {'docs': ['cpu']}
  endif
endif
if import('fs').exists('/etc/OpenCL/vendors/pocl.icd')
  suites += {'devices': ['cpu'], 'drivers': ['cpu']}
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
watched = ['autocolor', 'cuda', 'decoder', 'dmabuf', 'drivers', 'errors', 'flow', 'hostile', 'lifecycle', 'live',
  'mosaics', 'sensors', 'soak']
inside_dep = declare_dependency(include_directories: '../plugin',
  dependencies: [opencl_dep, elements_libraries])
foreach name, suite_setups : suites
  uses_cuda = name in ['cuda', 'decoder']
  is_inside = uses_cuda or name == 'graph'
  program = executable('test-' + name, name + '.c', uses_cuda ? 'support/cuda.c' : [],
    c_args: ['-D_GNU_SOURCE', '-DHAS_TEXT=@0@'.format(pango_dep.found().to_int())],
    dependencies: [test_deps,
      is_inside ? inside_dep : {'api': gstcl_dep, 'track': elements_libraries}.get(name, [])],
    objects: is_inside ? gstcl.extract_all_objects(recursive: true) : [],
    link_with: support,
    link_whole: [tsan, name in watched ? shim : []],
    export_dynamic: true)
  foreach setup : suite_setups
    # `./run test --all` takes each suite's first setup to other drivers, and `./run sanitize` takes
    # its last. Neither can be done for those that start other programs.
    run = name + '-' + setup
    groups = run in repeats ? ['repeats'] : []
    if name not in ['decoder', 'devices', 'docs', 'ffmpeg']
      groups += setup == suite_setups[0] and name not in ['cuda', 'dmabuf', 'drivers'] ? ['portable'] : []
      # heap asks glibc's malloc(), which the sanitizers replace.
      groups += setup == suite_setups[-1] and name != 'heap' ? ['sanitized'] : []
    endif
    test(run, program,
      env: (test_env + setups[setup] + (name in watched ? [] : ['MALLOC_PERTURB_=0']) +
        (run in inlined ? ['POCL_EXTRA_BUILD_FLAGS=' + pocl_flags] : [])),
      suite: [name] + groups, depends: [plugin, typelib, examples, builtins,
        setup == 'standin' ? stand_in_for_cuda : []],
      timeout: 1800,
      priority: name in ['docs', 'heap', 'ffmpeg'] ? 1 : 0)
  endforeach
endforeach

test('install', find_program('install.sh'), args: meson.project_build_root(),
  env: test_env, suite: 'install', depends: [plugin, typelib, builtins], timeout: 900)

if add_languages('cpp', native: false, required: false)
  test('clover', find_program('clover.sh'), args: shared_module('MesaOpenCL', 'support/clover.cpp'),
    env: test_env, suite: 'clover', depends: plugin, timeout: 300)
endif

faulty = shared_module('faulty', 'support/faulty.c', c_args: '-D_GNU_SOURCE',
  dependencies: [gst_deps, opencl_dep.partial_dependency(compile_args: true)])
foreach setup : both
  test('check-' + setup, find_program('check.sh'), args: [checker, setup == 'discrete' ? faulty : []],
    env: test_env + setups[setup] + 'MALLOC_PERTURB_=0', depends: [plugin, builtins], timeout: 1800,
    suite: ['check'] + (setup == 'cpu' ? ['repeats', 'portable'] : []))
endforeach
