# Each C or C++ file in these folders is a program. A line "/* build: WORD... */" in it says what
# else it needs (see tests/README.md); a program whose needs this machine cannot meet is left out.
# The result, programs[FOLDER][NAME], holds the arguments for executable().

root = meson.project_source_root()
test_headers = include_directories('../lib', '../cli', '../tests')
cmocka = dependency('cmocka', required: false)

shared_hwtally_dep = declare_dependency(
  link_with: libhwtally.get_shared_lib(),
  include_directories: public_headers,
  dependencies: threads)

# Prints the name of each source file in a folder, followed by the words of its build line.
describe = ['sh', '-c', '''
  for file in "$1"/*.c "$1"/*.cpp; do
    if [ -f "$file" ]; then echo "${file##*/}" $(sed -n 's,^/[*] build:\(.*\)[*]/$,\1,p' "$file"); fi
  done''', '-']

programs = {}
foreach folder : ['examples', 'bench', 'tests/programs', 'tests/unit']
  found = {}
  foreach line : run_command(describe, root / folder, check: true).stdout().split('\n')
    if line == ''
      continue
    endif
    words = line.split()
    sources = files(root / folder / words[0])
    library = [hwtally_dep]
    needs = folder == 'tests/unit' ? [cmocka] : []
    flags = []
    link_flags = []
    possible = true
    if words[0].endswith('.cpp')
      possible = add_languages('cpp', required: false, native: false)
    endif

    foreach word : words
      if word in ['x86_64', 'aarch64']
        possible = possible and word == host_machine.cpu_family()
      elif word == 'shared'
        library = [shared_hwtally_dep]
      elif word == 'output'
        library = [output]
      elif word == 'standalone'
        library = []
      elif word.startswith('dep:')
        needs += dependency(word.substring(4), required: false)
      elif word.startswith('src:')
        sources += files(root / word.substring(4))
      elif word.startswith('-l')
        needs += cc.find_library(word.substring(2), required: false)
      elif word.startswith('-Wl,')
        link_flags += word
      elif word.startswith('-')
        flags += word
        # These two need a library that may not be installed.
        if word == '-fopenmp' or (word == '-static' and '-nostdlib' not in words)
          possible = possible and cc.has_link_argument(word)
        endif
      elif word not in [words[0], 'tsan']
        error(folder / words[0] + ': unknown word in the build line: ' + word)
      endif
    endforeach

    foreach need : needs
      possible = possible and need.found()
    endforeach
    if possible
      found += {fs.stem(words[0]): {
        'sources': sources,
        'dependencies': library + needs,
        'include_directories': folder == 'examples' ? [] : test_headers,
        'c_args': flags,
        'cpp_args': flags,
        'link_args': flags + link_flags,
      }}
    endif
  endforeach
  programs += {folder: found}
endforeach
