# "meson test" runs the unit and host tests, and skips those that the machine lacks the packages for.
# "./dev test --all" runs them all, and the guests and the linters too.

build = meson.project_build_root()
test_environment = environment({
  'SOURCE': root,
  'TESTS': root / 'tests',
  'BUILD': build,
  'SHARED_DATA': fs.parent(root) / 'shared/data',
})
test_environment.prepend('PATH',
  build, build / 'tests/programs', build / 'tests/model', meson.current_source_dir() / 'model',
  build / 'examples', build / 'bench')

subdir('programs')
subdir('model')
subdir('unit')
subdir('fuzz')

if meson.is_cross_build()
  subdir_done()
endif

run_script = find_program('run-script')
foreach script : run_command('sh', '-c', 'ls host/*.sh', check: true).stdout().split()
  test(fs.stem(script), run_script,
    args: [fs.stem(script), files(script)],
    suite: 'host', env: test_environment, timeout: 600)
endforeach

# Meson does not show why a test skips, so each of these gets a line of its own in the outcome.
foreach tests, need : {
  'the unit tests need cmocka': cmocka,
  'most host tests need jq': find_program('jq', required: false),
  'the model of the PMU needs libfuse3': fuse,
}
  if not need.found()
    warning(tests)
    test(tests, find_program('sh'), args: ['-c', 'exit 77'], suite: 'missing')
  endif
endforeach
