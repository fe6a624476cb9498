# "meson test" runs the unit and host tests that the machine has the packages for.
# "./dev test" runs them all, and the guests and the linters too.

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
if fs.exists('model/meson.build')
  subdir('model')
endif
subdir('unit')
subdir('fuzz')

if find_program('jq', required: false).found() and not meson.is_cross_build()
  run_script = find_program('run-script')
  foreach script : run_command('sh', '-c', 'ls host/*.sh', check: false).stdout().split()
    test(fs.stem(script), run_script,
      args: [fs.stem(script), files(script)],
      suite: 'host', env: test_environment, timeout: 600)
  endforeach
endif
