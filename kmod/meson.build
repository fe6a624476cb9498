# The kernel builds the module. This installs its sources for DKMS, in the layout of the tree.
if host_machine.cpu_family() != 'x86_64'
  subdir_done()
endif

dkms_dir = 'src' / 'hwtally-' + meson.project_version()

configure_file(input: 'dkms.conf.in', output: 'dkms.conf',
  configuration: {'VERSION': meson.project_version()},
  install_dir: dkms_dir, install_tag: 'dkms')
install_data('Kbuild', 'batch.c', 'device.c', 'module.h', 'owner.c', 'platform.h', 'pmu.c',
  'tables.c',
  install_dir: dkms_dir / 'kmod', install_tag: 'dkms')
install_data('../include/hwtally/ioctl.h', '../include/hwtally/regtable.h',
  install_dir: dkms_dir / 'include/hwtally', install_tag: 'dkms')
install_subdir('../lib/machine/registers',
  install_dir: dkms_dir / 'lib/machine', install_tag: 'dkms')
