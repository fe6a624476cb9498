datadir = get_option('datadir')

# systemd looks in lib/, whatever the library folder is called.
foreach folder : ['sysusers.d', 'tmpfiles.d']
  install_data(folder / 'hwtally.conf', install_dir: 'lib' / folder)
endforeach

if microhttpd.found()
  install_data('exporter/hwtally-exporter.service', install_dir: 'lib/systemd/system')
  install_data('exporter/rules.yml', install_dir: datadir / 'hwtally')
endif

install_data('completion/hwtally.bash', rename: 'hwtally',
  install_dir: datadir / 'bash-completion/completions')
install_data('completion/hwtally.zsh', rename: '_hwtally',
  install_dir: datadir / 'zsh/site-functions')
install_data('../docs/result.schema.json', install_dir: datadir / 'hwtally')

foreach name : ['hwtally-config.cmake', 'hwtally-config-version.cmake']
  configure_file(input: 'cmake' / name + '.in', output: name, format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
    },
    install_dir: get_option('libdir') / 'cmake/hwtally')
endforeach
