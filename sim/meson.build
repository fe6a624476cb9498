# This lists what meson.build at the top makes a simulator of, for each entry of `simulators`.
simulators = {}
valgrind = dependency('valgrind', version: '>= 3.19', required: get_option('simulator'))
sim_arch = {'x86_64': 'amd64', 'aarch64': 'arm64'}.get(host_machine.cpu_family(), '')
if not valgrind.found() or sim_arch == ''
  subdir_done()
endif

sim_sources = files('accesses.c', 'cache.c', 'decode.c', 'exec.c', 'features.c', 'image.c',
  'instrument.c', 'launch.c', 'main.c', 'mappings.c', 'options.c', 'predictor.c', 'proc.c',
  'profile.c', 'requests.c', 'stacks.c', 'threads.c')

# The core's functions that core.h declares as wrapped.
wrapped = ['vgPlain_alloc_ThreadState', 'vgPlain_di_notify_mmap', 'vgPlain_do_syscall',
  'vgPlain_find_executable', 'vgPlain_getenv', 'vgPlain_pre_exec_check',
  'vgPlain_scheduler_init_phase1', 'vgPlain_split_up_argv', 'do_iropt_BB', 'sanityCheckIRSB']

# A tool has no C library, so nothing that needs one may be compiled in.
sim_options = ['optimization=2', 'b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'b_pie=false']
sim_args = ['-O2', '-ffreestanding', '-fno-stack-protector', '-fno-strict-aliasing', '-fno-pie',
  '-fno-tree-vectorize', '-fno-sanitize=all', '-U_FORTIFY_SOURCE', '-DVGO_linux=1']
sim_link_args = ['-static', '-no-pie', '-nostdlib', '-fno-sanitize=all', '-Wl,-u,_start',
  '-Wl,--build-id=none', '-Wl,-z,noexecstack',
  '-Wl,-Ttext-segment=' + valgrind.get_variable('valt_load_address')]
foreach function : wrapped
  sim_link_args += '-Wl,--wrap=' + function
endforeach

variants = {
  'amd64': {'name': 'hwtally-sim', 'flags': [], 'sources': [], 'libraries': ['-lgcc']},
  'x86': {'name': 'hwtally-sim-x86', 'flags': ['-m32'], 'sources': files('libgcc.c'), 'libraries': []},
  'arm64': {'name': 'hwtally-sim', 'flags': ['-mno-outline-atomics'], 'sources': [], 'libraries': ['-lgcc']},
}

archives = valgrind.get_variable('libdir') / 'valgrind'
if not archives.startswith(meson.get_external_property('sys_root', '/'))
  archives = meson.get_external_property('sys_root') + archives
endif

foreach arch : sim_arch == 'amd64' ? ['amd64', 'x86'] : [sim_arch]
  variant = variants[arch]
  libraries = []
  foreach library : ['coregrind', 'vex', 'gcc-sup']
    libraries += archives / 'lib@0@-@1@-linux.a'.format(library, arch)
  endforeach
  if fs.exists(libraries[0])
    simulators += {variant['name']: {
      'sources': sim_sources + variant['sources'],
      'args': sim_args + variant['flags'] + ['-DVGA_@0@=1'.format(arch),
        '-DVGP_@0@_linux=1'.format(arch), '-DVGPV_@0@_linux_vanilla=1'.format(arch)],
      'link_args': sim_link_args + variant['flags'] + libraries + variant['libraries'],
    }}
  endif
endforeach
