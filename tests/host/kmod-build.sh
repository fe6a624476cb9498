#!/bin/sh
# The module builds cleanly from what is installed, also through DKMS. Nothing is loaded here.
# packages: @lab dkms:amd64 linux-source-6.12:amd64 sparse:amd64
# seconds: 30
. "$TESTS/lib.sh"

[ "$(uname -m)" = x86_64 ] || skip "the module is for x86-64"
need sparse dkms

compiler=gcc-12
! command -v ccache >/dev/null || compiler="ccache $compiler"

meson install -C "$BUILD" --no-rebuild --quiet --tags dkms --destdir "$tmp/root"
installed=$(dirname "$(find "$tmp/root" -name dkms.conf)")

for series in 6.1 6.12; do
	test_case "Linux $series: no warning from the compiler at W=1, and none from sparse"
	obstacle=$("$TESTS/lab/debian" obstacle amd64 $series)
	if [ -n "$obstacle" ]; then
		skip_case "$obstacle"
		continue
	fi
	headers=$("$TESTS/lab/debian" headers amd64 $series)
	cp -R "$installed" "$series"
	cp -R "$SOURCE/examples/kmod" "$series/example"
	for folder in kmod example; do
		run make -C "$headers" M="$tmp/$series/$folder" CC="$compiler" W=1 C=2 \
			CONFIG_DEBUG_INFO_BTF_MODULES= modules
		expect_status 0
		expect_match "$out" "CHECK .*/$folder/"
		expect_eq "$err" "" "the warnings"
	done
done

test_case "the interface is laid out alike for 32-bit and 64-bit programs"
cat >layout.c <<'END'
#include <hwtally/ioctl.h>
_Static_assert(sizeof(struct hwtally_op) == 48 && _Alignof(struct hwtally_op) == 8, "op");
_Static_assert(__builtin_offsetof(struct hwtally_op, value) == 16, "value");
_Static_assert(sizeof(struct hwtally_batch) == 24 && HWTALLY_RUN == 0x4018b970, "batch");
END
for bits in 32 64; do
	expect cc -m$bits -fsyntax-only -I"$installed/include" -I/usr/include/x86_64-linux-gnu layout.c
done

test_case "DKMS builds it from the installed sources, but not for a kernel before 6.1"
if [ -n "${headers:-}" ]; then
	name=$(basename "$installed")
	release=6.1-test # of no installed kernel, for which DKMS would make a signing key
	mkdir dkms modules
	# Type information would need pahole, which the unpacked headers do not bring.
	export MAKEFLAGS=CONFIG_DEBUG_INFO_BTF_MODULES=
	run dkms build "hwtally/${name#hwtally-}" -k "$release" --kernelsourcedir "$headers" \
		--sourcetree "$(dirname "$installed")" --dkmstree "$tmp/dkms" --installtree "$tmp/modules"
	expect_status 0
	expect_match "$(find dkms -name 'hwtally.ko*')" "/$release/x86_64/module/"
	run dkms build "hwtally/${name#hwtally-}" -k 6.0.9-test --kernelsourcedir "$headers" \
		--sourcetree "$(dirname "$installed")" --dkmstree "$tmp/dkms" --installtree "$tmp/modules"
	expect_match "$out$err" BUILD_EXCLUSIVE
else
	skip_case "there are no kernel headers"
fi

test_case "checkpatch has nothing to say"
archive=/usr/src/linux-source-6.12.tar.xz
scripts=${XDG_CACHE_HOME:-$HOME/.cache}/hwtally/checkpatch
[ -e $archive ] || skip "checkpatch comes with linux-source-6.12, which is not installed"
if [ ! -e "$scripts/checkpatch.pl" ]; then
	mkdir -p "$scripts"
	tar -xf $archive --strip-components=2 --occurrence linux-source-6.12/scripts/checkpatch.pl \
		linux-source-6.12/scripts/const_structs.checkpatch linux-source-6.12/scripts/spelling.txt
	mv const_structs.checkpatch spelling.txt checkpatch.pl "$scripts"
fi
cd "$installed"
run perl "$scripts/checkpatch.pl" --no-tree --terse --show-types --file kmod/*.[ch] \
	lib/machine/registers/* include/hwtally/* "$SOURCE/examples/kmod/llc_misses.c"
expect_status 0
expect_eq "$out" ""
