# A fuzzer for each folder of seeds. Other builds only know of the sources, for the linter's sake.

fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_names = run_command('ls', 'seeds', check: true).stdout().split()

if fuzzing
  # libFuzzer brings its own main(), so that of the command stays in the archive.
  harness = static_library('harness', 'fuzz.c', cli_sources, dependencies: [output, ncurses])
endif

fuzz_sources = ['fuzz.c']
foreach name : fuzz_names
  fuzz_sources += name + '.c'
  if fuzzing
    executable('fuzz-' + name, name + '.c',
      include_directories: test_headers,
      dependencies: output,
      link_with: harness,
      link_args: '-fsanitize=fuzzer')
  endif
endforeach

if not fuzzing
  static_library('fuzzers', fuzz_sources,
    include_directories: test_headers,
    dependencies: output,
    build_by_default: false)
endif
