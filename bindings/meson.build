# The Python package needs no build: pip or Debian's packaging copies it.
install_headers('cpp/hwtally.hpp')

# A compiled module suits one compiler only, so the source is installed too. CMake builds from that.
fortran_dir = get_option('includedir') / 'hwtally/fortran'
install_data('fortran/hwtally.f90', install_dir: fortran_dir)

gfortran = find_program('gfortran', required: get_option('fortran').disable_auto_if(meson.is_cross_build()))
if gfortran.found()
  fortran_module = custom_target('fortran-module',
    input: 'fortran/hwtally.f90',
    output: ['hwtally-fortran.o', 'hwtally.mod'],
    command: [gfortran, '-O2', '-fPIC', '-frecursive', '-std=f2008', '-Wall', '-Wextra',
      get_option('werror') ? ['-Werror'] : [], '-J', '@OUTDIR@', '-c', '@INPUT@', '-o', '@OUTPUT0@'],
    install: true,
    install_dir: [false, fortran_dir])
  pkgconfig.generate(static_library('hwtally-fortran', fortran_module[0], link_language: 'c', install: true),
    description: 'CPU performance counters, for gfortran',
    subdirs: 'hwtally/fortran',
    requires: 'hwtally')
endif
