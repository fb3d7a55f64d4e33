# From the bottom up: a folder includes only those that come before it.
library_sources = files(
  'device/gstclcache.c',
  'device/gstclclient.c',
  'device/gstclcontext.c',
  'device/gstcldevice.c',
  'device/gstcldiskcache.c',
  'device/gstclerror.c',
  'device/gstcljob.c',
  'device/gstclprogram.c',
  'device/gstcltracer.c',
  'device/gstclwait.c',
  'memory/gstclbatch.c',
  'memory/gstclblock.c',
  'memory/gstclcolor.c',
  'memory/gstclcopy.c',
  'memory/gstclformat.c',
  'memory/gstclimage.c',
  'memory/gstclimport.c',
  'memory/gstclmapping.c',
  'memory/gstclmemory.c',
  'memory/gstclpool.c',
  'memory/gstclstorage.c',
  'memory/gstcltransfer.c',
  'generator/gstclaccess.c',
  'generator/gstclgenerator.c',
  'generator/gstclinstruction.c',
  'generator/gstclop.c',
  'generator/gstcltokens.c',
  'generator/gstcltype.c',
  'graph/gstclcanvas.c',
  'graph/gstclform.c',
  'graph/gstclnode.c',
  'graph/gstclpass.c',
  'graph/gstclstep.c',
  'base/gstclaggregator.c',
  'base/gstclbasefilter.c',
  'base/gstclbasetransform.c',
  'base/gstclcaps.c',
  'base/gstclcommon.c',
  'base/gstclfile.c',
  'base/gstclfixate.c',
  'base/gstclinput.c',
  'base/gstclmeta.c',
  'base/gstclplan.c',
  'base/gstclregion.c',
  'base/gstclscale.c',
  'base/gstclsettings.c',
  'base/gstclsyncpad.c',
  'base/gstcltaps.c',
  'user/gstclarguments.c',
  'user/gstclcode.c',
  'user/gstclcodetext.c',
  'user/gstcldata.c',
  'user/gstclhistory.c',
  'user/gstcliterate.c',
  'user/gstclkernel.c',
  'user/gstcllaunch.c',
  'user/gstclpixel.c',
  'user/gstclresult.c',
  'user/gstclroute.c',
  'user/gstclsource.c',
  'api/gstclbuffer.c',
  'api/gstclframe.c',
  'api/gstclpixelfilter.c',
)

public_headers = files(
  'gst/cl/cl.h',
  'gst/cl/gstclcontext.h',
  'gst/cl/gstclframe.h',
  'gst/cl/gstclpixelfilter.h',
)
install_headers(public_headers, subdir: 'gstreamer-1.0/gst/cl')

gstcl = shared_library('gstcl-1.0', library_sources,
  dependencies: [gst_deps, opencl_dep, kernels_dep, elements_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: 0,
  install: true)
gstcl_dep = declare_dependency(link_with: gstcl, include_directories: '.',
  dependencies: [gst_deps, opencl_dep])
meson.override_dependency('gstreamer-cl-1.0', gstcl_dep)

# The registry reads a plugin again only when that file changes, so it changes with the library.
plugin = shared_module('gstopencl', 'gstclplugin.c',
  dependencies: gstcl_dep,
  link_depends: gstcl,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..')
plugin_dir = meson.current_build_dir()

import('pkgconfig').generate(gstcl,
  name: 'gstreamer-cl-1.0',
  filebase: 'gstreamer-cl-1.0',
  description: 'GStreamer frames on OpenCL devices',
  subdirs: 'gstreamer-1.0',
  requires: ['gstreamer-1.0', 'gstreamer-base-1.0', 'OpenCL'])

typelib = []
has_typelib = (find_program('g-ir-scanner', required: get_option('introspection')).found() and
  get_option('b_sanitize') == 'none')
if has_typelib
  typelib = import('gnome').generate_gir(gstcl,
    sources: [public_headers, 'api/gstclbuffer.c', 'api/gstclframe.c', 'api/gstclpixelfilter.c',
      'device/gstclcontext.c', '../elements/gstclelements.c'],
    namespace: 'GstCL',
    nsversion: '1.0',
    identifier_prefix: 'GstCL',
    symbol_prefix: 'gst_cl',
    includes: ['Gst-1.0', 'GstBase-1.0'],
    header: 'gst/cl/cl.h',
    export_packages: 'gstreamer-cl-1.0',
    extra_args: ['--quiet', '--add-init-section=extern void gst_init (int *, char ***); gst_init (0, 0);'],
    install: true)
endif
