#!/bin/sh
# A simulated program starts others, and sees itself, as it does when it runs alone.
# seconds: 3
# shellcheck disable=SC2016 # The commands' shells expand these.
. "$TESTS/lib.sh"
. "$TESTS/helpers/count.sh"
need hwtally-sim cc

# as_alone COMMAND... expects the same output and status with and without the simulator.
as_alone() {
	run "$@"
	alone="$status $out"
	count --estimate -e instructions -o result.json -- "$@"
	expect_eq "$status $out" "$alone"
	expect_json "$(cat result.json)" '.counts[0].status == "estimated"'
}

script() {
	printf '%s\n' "$2" "${3-}" >"$1"
	chmod +x "$1"
}

cat >self.c <<'END'
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <fcntl.h>
#include <unistd.h>
int main(int argc, char **argv)
{
	char *name = "a name that is longer than the path", own[4096] = "";

	if (argc == 2 && !strcmp(argv[1], "again"))
		execl("/proc/self/exe", name, NULL);
	if (argc == 2 && !strcmp(argv[1], "memory")) {
		int fd = memfd_create("copy", 0);

		sendfile(fd, open(argv[0], O_RDONLY), NULL, 1 << 24);
		fexecve(fd, (char *[]){ name, NULL }, environ);
	}
	if (argc == 2 && !strcmp(argv[1], "renamed"))
		execl(argv[0], name, "x", NULL);
	if (argc > 1)
		puts((char *)getauxval(AT_EXECFN));
	while (*argv)
		printf("[%s]", *argv++);
	return readlink("/proc/self/exe", own, sizeof(own) - 1) < 0 || puts(own) < 0;
}
END
cc -D_GNU_SOURCE -o self self.c

test_case "a program runs itself through /proc, and keeps any name and its path"
as_alone ./self again
as_alone ./self renamed

test_case "a script's first line is read as the kernel reads it"
script inner '#! ./self  one argument 	'
script outer '#!./inner'
as_alone ./outer last
script plain 'echo no first line'
as_alone sh -c './outer last; ./plain'

test_case "an exec that the kernel refuses fails, and its caller goes on"
script orphan '#!/no/such/interpreter'
as_alone sh -c './orphan; echo $?; /bin/echo "$(printf %03000000d 1)"; echo $?'

test_case "a child inherits lowered limits"
as_alone sh -c 'ulimit -Sn 100; ulimit -Ss 1000; sh -c "ulimit -n; ulimit -s"'

test_case "a program runs though it cannot write its counts, and leaves no file"
mkdir -m 700 private
through="env TMPDIR=$PWD/private"
count --estimate -e instructions -- sh -c 'ulimit -f 0; /bin/true'
expect_eq "$(ls private)" ''
count --estimate -e instructions -- sh -c 'rm -r private; /bin/echo still'
expect_eq "$out" still
through=''

test_case "a program in memory runs, or a warning says that it did not"
count --estimate -e instructions -- ./self memory
case $out in
*'[a name'*) expect_count 0 estimated 10000 1000000 ;;
*) expect_json "$err" 'any(.findings[]; .cause == "unknown-syscall")' ;;
esac

test_case "the list of a program's mappings has its stack, and no path of hwtally's"
count --estimate -e instructions -- cat /proc/self/maps
expect_match "$out" '/cat$'
expect_no_match "$out" 'hwtally-sim|\.counts'
cat >stack.c <<'END'
#include <pthread.h>
int main(void)
{
	pthread_attr_t attributes;

	return pthread_getattr_np(pthread_self(), &attributes);
}
END
cc -D_GNU_SOURCE -pthread -o stack stack.c
for folder in a a-folder-with-a-much-longer-name; do
	mkdir $folder
	through="env TMPDIR=$PWD/$folder" count --estimate --fixed-environment -e instructions -- ./stack
	expect_status 0
	expect_count 0 estimated "${first:=$(printf '%s' "$err" | jq '.counts[0].value')}"
done
