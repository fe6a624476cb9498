#!/bin/sh
# The direct backends beside perf, the watchdog and each other; and with a file capability.
# needs: msr-tools perf module:kmod
# seconds: 15
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/direct.sh"
. "$TESTS/helpers/lab-pmu.sh"
. "$TESTS/helpers/registers.sh"

for register in 0x186 0x187; do
	set_register $register 0
done
modprobe hwtally
defer rmmod hwtally
mkfifo perf.fifo perf.up

test_case "perf takes a counter from each backend: both are suspect, and perf is undisturbed"
backend=msr
hold msr -e llc-misses@pmc0
backend=kmod
hold kmod -e llc-misses@pmc1
perf stat -a -x, -o perf.csv -e r412e:u,r4f2e:u -- sh -c 'echo; read -r _ <perf.fifo' >perf.up &
perf=$!
read -r _ <perf.up
remember
for name in msr kmod; do
	release $name
	expect_suspect counter-stolen
done
expect_restored
walk_on 0 1
echo >perf.fifo
wait $perf
expect_between "$(sed -n 's/,,r412e.*//p' perf.csv)" 40000 50000 "perf's misses"
expect_between "$(sed -n 's/,,r4f2e.*//p' perf.csv)" 200000 250000 "perf's references"

test_case "perf's leftovers are taken and put back, by two runs that end in either order"
remember
expect_match "$(peek 0x186)" '^114.2e '
for row in 'msr msr a b' 'msr msr b a' 'kmod kmod a b'; do
	# shellcheck disable=SC2086
	set -- $row
	backend=$1
	hold a -e llc-misses:u@pmc0,instructions:u
	backend=$2
	hold b -e llc-references:u@pmc1,ref-cycles:u
	walk_on 1
	taskset -c 1 count-work spin 10000000
	for name in "$3" "$4"; do
		release "$name"
		if [ "$name" = a ]; then
			expect_about 20000 20000000
		else
			expect_about 100000 40000000
		fi
	done
	expect_restored
done

test_case "the watchdog's counter is refused, and given back after --force"
backend=msr
count -e cycles@fixed1 -- true
expect_refusal counter-busy
count --force -e cycles:u@fixed1 -- count-work spin 10000000
expect_status 0
expect_about 60000000
expect_restored

test_case "and with the count that it had"
set_pmu fixed1=frozen
"$DEBIAN/wrmsr" -a 0x30a 0xfff000000000
count --force -e cycles@fixed1 -- true
expect_suspect not-advancing
expect_eq "$(peek 0x30a)" "fff000000000 fff000000000"
set_pmu reset
expect_restored

test_case "program runs a command on the module, with the kernel's RDPMC switch"
rdpmc=/sys/bus/event_source/devices/cpu/rdpmc
run hwtally program --backend kmod --allow-rdpmc -e llc-misses@pmc3 -- \
	sh -c "cat $rdpmc >seen; $DEBIAN/rdmsr -a 0x189 >>seen"
expect_status 0
expect_eq "$(xargs <seen) $(cat $rdpmc)" "2 43412e 43412e 1"
expect_restored

test_case "with a file capability, a user counts"
mkdir -m 777 user
cp "$(command -v hwtally)" user/
setcap cap_sys_rawio+ep user/hwtally
chmod 666 /dev/cpu/*/msr
defer 'chmod 600 /dev/cpu/*/msr; rm -r /run/hwtally'
run as_user user/hwtally stat --backend msr --format json -e llc-misses -- true
expect_refusal journal-unwritable
chgrp 1000 /run/hwtally
mkfifo -m 666 user/fifo
as_user user/hwtally stat --backend msr --format json -e llc-misses:u@pmc0 -- sh -c \
	'{ grep ^Cap[PEA] /proc/$$/status; ls -l /proc/$$/fd/; } >user/seen; read -r _ <user/fifo' \
	2>user.json &
exec 3>user/fifo
expect_eq "$(peek 0x186)" "41412e 41412e"
walk_on 0
echo >&3
exec 3>&-
wait $!
err=$(cat user.json)
expect_about 20000
expect_no_match "$(cat user/seen)" 'Cap.*[1-9a-f].{0,15}$|/dev/cpu|/run/hwtally'
expect_match "$(peek 0x186)" '^14.2e 14.2e$'

test_case "and can write no other register or bit"
remember
run as_user user/hwtally stat --backend msr --format json --force -e cycles@fixed1 -- true
expect_refusal force-refused
run as_user user/hwtally program -e cpu/event=0x3c,pc=1/
expect_status 1
run as_user user/hwtally msr write 0x1d9 1
expect_status 1
all=0xffffffffffffffff
as_user tee /run/hwtally/1-1.json >/dev/null <<EOF
{"journal": 1, "pid": 1, "changes": [
 {"cpu": 0, "register": "0x1d9", "mask": "$all", "old": "0x1", "new": "0x$("$DEBIAN/rdmsr" 0x1d9)"},
 {"cpu": 0, "register": "0x38d", "mask": "0xf0", "old": "0x0", "new": "0xb0"},
 {"cpu": 0, "register": "0x189", "mask": "$all", "old": "0x100000", "new": "0x0"}]}
EOF
debug=$(peek 0x1d9)
run as_user user/hwtally restore
expect_status 1
expect_match "$err" journal-damaged
expect_eq "$(peek 0x1d9)" "$debug"
expect_restored
