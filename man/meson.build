# Each NAME.SECTION.scd is a manual page. The other names in its NAME section become links to it.

scdoc = find_program('scdoc', required: false, native: true)
if not scdoc.found()
  subdir_done()
endif

names_in = ['sh', '-c', '''
  sed '0,/^# NAME/d; /^#/,$d' "$1" | tr -d ',*\\' | tr '\n' ' ' | sed 's/ - .*//' ''', '-']

sources = run_command('sh', '-c', 'ls *.scd', check: false).stdout().split()
foreach source : sources
  page = fs.stem(source)
  section = page.split('.')[-1]
  folder = get_option('mandir') / 'man' + section
  custom_target(page,
    input: source, output: page, command: scdoc, feed: true, capture: true,
    install: true, install_dir: folder)
  foreach name : run_command(names_in, source, check: true).stdout().split()
    link = name + '.' + section
    if (section == '3' or name in ['rdmsr', 'wrmsr']) and link + '.scd' not in sources
      install_symlink(link, pointing_to: page, install_dir: folder)
    endif
  endforeach
endforeach
