kernel_resources = import('gnome').compile_resources('gstcl-resources', 'kernels.gresource.xml',
  c_name: 'gst_cl')
kernels_dep = declare_dependency(sources: kernel_resources)
