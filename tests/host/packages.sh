#!/bin/sh
# The Debian packages build from a clone of the last commit. Nothing is installed here.
# packages: @package
# seconds: 60
. "$TESTS/lib.sh"

need git dh dh_dkms scdoc
[ -e "$SOURCE/.git" ] || skip "this is not a git checkout"

test_case "each package of the control file is built"
git -c safe.directory='*' clone -q "file://$SOURCE" checkout
run checkout/packaging/build
expect_status 0
expect_eq "$(for file in checkout/dist/*.deb; do dpkg-deb --field "$file" Package; done | grep -v dbgsym | sort)" \
	"$(cd checkout/packaging && dh_listpackages | sort)" "the list of packages"

test_case "the packaged command counts, and the packaged library links"
can_count -e page-faults:u || skip "$refusal"
for file in checkout/dist/*.deb; do dpkg-deb --extract "$file" root; done
run root/usr/bin/hwtally stat --format json -e page-faults:u -- true
expect_json "$err" '.counts[0].value > 0'
libraries=$tmp/root/usr/lib/$(cc -print-multiarch)
expect cc -Iroot/usr/include "$SOURCE/examples/count.c" -L"$libraries" -lhwtally -o count
run env LD_LIBRARY_PATH="$libraries" ./count page-faults:u
expect_match "$out" '^hwt_delta: +[1-9][0-9]* page-faults:u \(counted\)'

test_case "the Python package counts, and the Fortran module is there"
run env LD_LIBRARY_PATH="$libraries" PYTHONPATH=root/usr/lib/python3/dist-packages \
	/usr/bin/python3 "$TESTS/programs/python-work.py" pages page-faults:u
expect_match "$out" '^page-faults:u 50[0-9][0-9] counted'
expect test -s "$libraries/libhwtally-fortran.a" -a -s root/usr/include/hwtally/fortran/hwtally.mod

test_case "the packaged command estimates, with the simulator of a package under the GPL"
run env PATH=/usr/bin:/bin root/usr/bin/hwtally stat --format json --estimate -M llc -- \
	"$(command -v known-loop)"
expect_json "$err" '.counts[2] | .status == "estimated" and .value >= 2000000 and .value <= 2000005'
expect_match "$(dpkg-deb --field checkout/dist/hwtally-sim_*.deb Built-Using)" '^valgrind \(= '
expect grep -q 'License: GPL-2+' root/usr/share/doc/hwtally-sim/copyright
