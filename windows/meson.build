# hwtally.sys. It has the module's sources but for device.c, with this folder's platform.h.
ddk = run_command('sh', '-c', 'echo "#include <winapifamily.h>" | "$@" -M -xc -', 'sh',
  cc.cmd_array(), check: true).stdout().split()[-1]
ddk = fs.parent(ddk) / 'ddk'
kernel_headers = ['-isystem', ddk, '-D_WIN32_WINNT=0x0a00']
entry = '-Wl,--entry,DriverEntry'

executable('hwtally',
  'clients.c', 'cpus.c', 'device.c', 'grant.c', 'identify.c', 'instructions.S', 'library.c',
  '../kmod/batch.c', '../kmod/owner.c', '../kmod/pmu.c', '../kmod/tables.c',
  name_suffix: 'sys',
  # A driver of a later version is expected to have the stack cookie of Microsoft's compiler.
  win_subsystem: 'native,6.1',
  include_directories: [include_directories('.', '../kmod'), public_headers, private_headers],
  # A kernel's stack is small, and the vector registers belong to the program that called.
  c_args: [kernel_headers, '-D__KERNEL__', '-ffreestanding', '-mgeneral-regs-only',
    '-Wframe-larger-than=1024', '-fno-strict-aliasing', '-Wno-sign-compare'],
  link_args: ['-nostdlib', entry, '-Wl,--dynamicbase,--nxcompat,--wdmdriver', '-s',
    '-Wl,--no-insert-timestamp', '-lntoskrnl', '-lhal'])
