# The library and the command for Windows. They have every source but those named here, for
# which lib/measure/without-linux.c and cli/without-linux.c answer.
only_for_linux = [
  'os/linux', 'count/perf', 'count/estimate', 'lib/region', 'lib/symbol', 'lib/profile',
  'measure/own.c', 'commands/catalog', 'commands/profile', 'commands/program',
  'commands/restore', 'commands/validate', 'commands/watch',
]
portable = {}
foreach part, sources : {'lib': lib_sources, 'cli': cli_sources}
  kept = []
  foreach source : sources
    above = fs.name(fs.parent(fs.parent(source)))
    folder = fs.name(fs.parent(source))
    if above / folder not in only_for_linux and folder / fs.name(source) not in only_for_linux
      kept += source
    endif
  endforeach
  portable += {part: kept}
endforeach

lib_sources = portable['lib'] + files(
  '../../measure/without-linux.c',
  # The driver takes the module's requests, so these two serve as they are.
  '../linux/msr-module.c',
  '../linux/msr.c',
  'absent.c',
  'command.c',
  'console.c',
  'cpu.c',
  'driver.c',
  'facts.c',
  'file.c',
  'process.c',
  'time.c',
  'posix/columns.c',
  'posix/errors.c',
  'posix/files.c',
  'posix/output.c',
  'posix/patterns.c',
  'posix/streams.c',
  'posix/text.c',
)
cli_sources = portable['cli'] + files('../../../cli/without-linux.c')
resources = import('windows').compile_resources('hwtally.rc', depend_files: 'hwtally.manifest')

# tools/windows-libraries puts libpfm4 and two of Linux's headers there.
libraries = meson.get_external_property('libraries')
system = declare_dependency(
  include_directories: 'posix',
  compile_args: ['-D_FILE_OFFSET_BITS=64', '-D__USE_MINGW_ANSI_STDIO=1', '-D_WIN32_WINNT=0x0a00',
    '-isystem', libraries / 'include', '-include', meson.current_source_dir() / 'posix/posix.h'],
  link_args: ['-static', '-Wl,--stack,8388608', libraries / 'lib/libpfm.a', '-lpthread'],
  dependencies: [json, math])
