# systemd looks in lib/, whatever the library folder is called.
foreach folder : ['sysusers.d', 'tmpfiles.d']
  install_data(folder / 'hwtally.conf', install_dir: 'lib' / folder)
endforeach
