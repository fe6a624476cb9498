#!/bin/sh
# tools/layers, on a small tree in which each kind of fault is planted.
. "$TESTS/lib.sh"

need cc nm jq

# source_file FILE TEXT: adds a file to the tree, and builds it.
source_file() {
	mkdir -p "${1%/*}"
	printf '%b\n' "$2" >"$1"
	case $1 in *.c) ;; *) return ;; esac
	object=$(printf %s "$1" | tr / _).o
	cc -w -O2 -D_FILE_OFFSET_BITS=64 -Ilib -Icli -c -o "build/$object" "$1"
	jq --arg file "../$1" --arg output "$object" '. + [{$file, $output}]' \
		build/compile_commands.json >commands
	mv commands build/compile_commands.json
}

# refused FILE TEXT ERE: the tree fails for this file alone.
refused() {
	cp build/compile_commands.json clean
	source_file "$1" "$2"
	run tools/layers
	expect_status 1
	expect_match "$out" "^$1: .*$3"
	mv clean build/compile_commands.json
	rm "$1"
}

mkdir tools build
cp "$SOURCE/tools/layers" tools
echo '[]' >build/compile_commands.json
source_file include/hwtally.h 'int hwt_public(void);'
source_file lib/os/linux/private.h ''
source_file lib/os/linux/file.c '#include <fcntl.h>\nint hwt_private(void) { return open("/sys/x", 0); }'
source_file lib/count/count.c 'int hwt_public(void) { return hwt_private() + puts("mount /sys"); }'
source_file cli/commands/stat/stat.c 'int stat_main(void) { return hwt_public(); }'
source_file cli/commands/stat/stat.h ''

test_case "a tree that keeps to the layout passes"
run tools/layers
expect_status 0
expect_eq "$out" ''

test_case "a folder uses only those before it, and the programs only what is declared"
refused lib/base/a.c 'int a(void) { return hwt_private(); }' 'later folder lib/os'
refused cli/common/a.c 'int a(void) { return hwt_private(); }' 'private to the library'
refused cli/common/a.c 'int a(void) { return stat_main(); }' 'later folder cli/commands'
refused exporter/a.c 'int a(void) { return stat_main(); }' 'later folder cli/commands'
refused lib/host/a.h '#include "os/linux/private.h"' 'for one system'
refused lib/new/a.c 'int a;' 'has no place'

test_case "a command does not use another command's files"
refused cli/commands/list/a.c 'int a(void) { return stat_main(); }' 'of the command stat'
refused cli/commands/list/a.h '#include "commands/stat/stat.h"' 'of the command stat'

test_case "system calls, system headers and the kernel's paths stand only in lib/os"
refused lib/event/a.c 'int a(void) { return getpid(); }' 'calls getpid'
refused lib/event/a.c '#include <stdlib.h>\nchar *a(char *p) { return realpath(p, 0); }' 'calls realpath'
refused cli/common/a.c '#include <unistd.h>\nint a(void) { return pread(0, 0, 0, 0); }' 'calls pread'
refused lib/event/a.h '#include <sys/mman.h>' '<sys/mman.h>'
refused lib/host/a.h '#define A "/proc/cpuinfo"' '/proc/cpuinfo'
refused exporter/server.c 'char a[] = "/dev/null";' '/dev/null'
refused exporter/server.c 'int a(void) { return syscall(39); }' 'syscall'
