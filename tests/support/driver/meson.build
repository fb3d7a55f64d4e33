# In a folder of its own, so that only the tests that ask for it find it.
stand_in_for_cuda = []
foreach name : ['cuda', 'nvcuvid']
  stand_in_for_cuda += shared_library(name, 'libcuda.c', soversion: 1,
    c_args: '-D_GNU_SOURCE', dependencies: dependency('glib-2.0'))
endforeach
stand_in_folder = meson.current_build_dir()
