foreach name, arguments : programs['tests/programs']
  executable(name, kwargs: arguments)
endforeach

if gfortran.found()
  executable('fortran-work',
    custom_target(input: 'fortran-work.f90', output: 'fortran-work.o', depends: fortran_module,
      command: [gfortran, '-O2', '-Wall', '-I', meson.project_build_root() / 'bindings',
        '-c', '@INPUT@', '-o', '@OUTPUT@']),
    fortran_module[0],
    dependencies: [shared_hwtally_dep, cc.find_library('gfortran', required: false)],
    link_language: 'c',
    build_by_default: false)
endif
