# The model takes nothing from the library, not even a header.
fuse = dependency('fuse3', version: '>= 3.3', required: false)
if fuse.found()
  executable('pmu-model',
    'control.c', 'core.c', 'cpuid.c', 'device.c', 'follow.c', 'machines.c', 'main.c',
    'msr_safe.c', 'registers.c', 'sandbox.c', 'sysfs.c', 'uncore.c',
    dependencies: [fuse, threads])
endif
