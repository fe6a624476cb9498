#!/bin/sh
# Exactly the allowlist passes through hwtally.sys, and random calls leave nothing changed.
# packages: @wine
# seconds: 25
. "$TESTS/lib.sh"
. "$TESTS/helpers/driver.sh"
. "$TESTS/helpers/allowlists.sh"

for machine in skylake sandybridge-ep alderlake zen4; do
	test_case "$machine: a walk over the MSR ranges and over each bit finds the library's list"
	start_machine $machine
	load_driver
	before=$(controls)
	wine "$programs/kmod-walk.exe" >$machine
	in_model kmod-tables >listed
	# The library lists the most boxes that a model can have, but this one tells that it has three.
	[ $machine != alderlake ] || sed -Ei '/^0x20(1[89ab]|[2-7].) /d' listed
	expect diff listed $machine
	expect_restored "$before"
	unload_driver
done

test_case "Skylake's list is the one that the module is held to"
{ skylake_core && client_uncore; } >wanted
expect diff wanted skylake

test_case "20,000 random calls of four processes, with sleep and reloads, leave the controls as before"
start_machine skylake -c watchdog
before=$(controls)
for round in 1 2; do
	load_driver
	callers=
	for caller in 1 2 3 4; do
		wine "$programs/kmod-random.exe" $round$caller 2500 <skylake >outcomes.$round$caller &
		callers="$callers $!"
	done
	wait_until eval 'writes | grep ok >/dev/null'
	expect_eq "$(host_do sleep wake)" "" "the host's events"
	for caller in $callers; do expect wait "$caller"; done
	expect_restored "$before"
	unload_driver
	in_model pmu-do clear-log
done
run awk '{ sum[$1] += $2; sum["all"] += $2 } END { for (k in sum) print k, sum[k] }' outcomes.*
echo "$out" | sort | xargs
expect_match "$out" '^all 20000$'
for outcome in ok EACCES EBUSY ENXIO EFAULT EINVAL E2BIG EPROTONOSUPPORT; do
	expect_match "$out" "^$outcome "
done
expect_no_match "$out" unknown
