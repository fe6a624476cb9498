# What the tests run under Wine. It is built only for Windows, after windows/.
executable('host', 'host.c', 'host-cpu.c', 'host-image.c', 'host-kernel.c',
  name_suffix: 'sys',
  win_subsystem: 'native',
  c_args: [kernel_headers, '-D__USE_MINGW_ANSI_STDIO=0'],
  link_args: ['-nostartfiles', entry, '-lntoskrnl'])

executable('host-do', 'host-do.c', link_args: '-lntdll')

foreach name : ['kmod-do', 'kmod-random', 'kmod-walk']
  executable(name, '../programs' / name + '.c',
    include_directories: [public_headers, include_directories('../../windows')],
    c_args: ['-D__USE_MINGW_ANSI_STDIO=1', '-include', meson.current_source_dir() / 'kmod.h'])
endforeach
