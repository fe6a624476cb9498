#!/bin/sh
# The doctor's probe and its account of busy counters, against the model of the PMU.
. "$TESTS/lib.sh"
. "$TESTS/helpers/doctor.sh"
. "$TESTS/helpers/model.sh"

# examine MACHINE COMMANDS [OPTION...]
examine() {
	machine=$1 commands=$2
	shift 2
	run pmu-model "$machine" -c "$commands" -- hwtally doctor --format json "$@"
}

probe() {
	run pmu-model "$1" --follow -c "$2" -- hwtally doctor --format json --probe=direct
}

# The cells that do not count as they should.
flaws() {
	# shellcheck disable=SC2016
	printf '%s\n' "$out" | jq -r '[.grid[] | ("user", "kernel", "both") as $ring |
		select(.[$ring].outcome | IN("ok", "advancing") | not) |
		"\(.counter):\($ring):\(.[$ring].outcome)"] | join(" ")'
}

test_case "the watchdog is named, and only the counters that are left are free"
examine skylake watchdog
expect_status 0
expect_finding watchdog note "fixed1's control is 0xb0.*nmi_watchdog=0.*host-wide"
expect_eq "$(causes 'error|warning')" ""
run pmu-model skylake -c 'watchdog; steal pmc2 cpu=3' -- hwtally info --format json
expect_json "$out" '.core_types[0].free ==
	{general: 3, fixed: 2, exact: true, why: "perf holds pmc2; the NMI watchdog holds fixed1"}'

test_case "a busy counter is decoded, and a clear global enable is named"
examine skylake 'set 0x187 0x43412e cpu=1; set 0x38f 0 cpu=1'
expect_finding counter-busy warning 'pmc1 on CPUs 1 is held by another program.*llc-misses.*0x43412e'
expect_finding global-enable-off warning
examine skylake 'set 0x186 0x40412e'
expect_finding no-ring warning

test_case "hwtally is named by its journal, and perf is kept from overwriting it"
on_model skylake <<'END'
hwtally program -e instructions@fixed0 >/dev/null 2>&1
hwtally doctor --format json --probe=perf
END
expect_finding counter-busy warning 'fixed0.*hwtally program.*hwtally restore'
expect_json "$out" '[.grid[].user | [.outcome, .cause]] | unique == [["untried", "would-steal"]]'

test_case "fixed counters that perf has switched off since are named"
on_model skylake <<'END'
hwtally program -e instructions@fixed0 >/dev/null 2>&1
pmu-do 'set 0x38d 0'
hwtally doctor --format json
END
expect_finding counter-stolen warning

test_case "errata are named for the processors that have them"
examine skylake-tsx clear-log
expect_finding erratum note 'counter 3.*0x10f'
examine broadwell clear-log
expect_finding erratum note 'counters 4 to 7'
examine haswell clear-log
expect_finding erratum note '0xD0 to 0xD3'
examine skylake clear-log
expect_no_match "$(causes)" erratum

test_case "a hybrid processor's core types are named"
examine alderlake clear-log
expect_finding wrong-core-type note 'cpu_core on CPUs 0-1,4-5; cpu_atom on CPUs 2-3'

test_case "an empty allowlist of msr-safe gets the lines that it needs"
examine skylake 'driver msr-safe'
expect_finding msr-safe-allowlist note '0x00000186 0x'
expect_json "$out" '.answers["msr-write"].verdict == "no"'

test_case "a guest's asset tag, which may be its name, stays out of a snapshot"
on_model skylake -c hypervisor <<'END'
mkdir -p /sys/class/dmi/id
for tag in secret-host 7783-7084-3265-9085-8269-3286-77; do
	echo $tag >/sys/class/dmi/id/chassis_asset_tag
	hwtally doctor --snapshot $tag.json >/dev/null || true
done
END
expect_json "$(cat secret-host.json)" '.facts["/sys/class/dmi/id/chassis_asset_tag"] == ""'
doctor --machine 7783-*.json
expect_json "$out" '.settings.platform == "Azure"'

test_case "without --probe, no register is written"
on_model skylake-sp -c watchdog <<'END'
hwtally doctor >/dev/null
hwtally info >/dev/null
cat /run/pmu-model/log
END
expect_status 0
expect_eq "$out" ""

[ "$(uname -m)" = x86_64 ] || skip "the model follows loops only on x86-64"
taskset -c 0 true 2>/dev/null || skip "the probe needs CPU 0, which the model shares with this machine"

test_case "every kind of healthy PMU passes on each counter"
for machine in core2:5 westmere:7 icelake:12 zen2:6 zen4:6; do
	probe "${machine%:*}" clear-log
	expect_status 0
	expect_eq "$(flaws)" ""
	expect_json "$out" ".grid | length == ${machine#*:}"
done

test_case "a fixed counter that is dead for user mode alone shows just that cell"
probe skylake 'defect fixed1 user-only'
expect_status 1
expect_eq "$(flaws)" fixed1:user:dead
expect_eq "$(causes 'error|warning')" dead-ring
expect_finding dead-ring error 'fixed1.*user mode alone.*count cycles on a general counter'

test_case "busy, frozen, wrong and dead counters are told apart"
probe skylake 'steal pmc0; defect pmc1 frozen; defect pmc2 factor=2; defect pmc3 dead=kernel'
expect_eq "$(flaws)" "pmc0:user:busy pmc0:kernel:busy pmc0:both:busy \
pmc1:user:frozen pmc1:kernel:frozen pmc1:both:frozen pmc2:user:wrong pmc2:both:wrong pmc3:kernel:dead"
expect_eq "$(causes error)" "dead-ring not-advancing wrong-count"
expect_finding wrong-count error 'pmc2.* 2 times'

test_case "registers that take writes and read zero are absent"
probe zen4 'hypervisor; pmu zero'
expect_status 1
expect_json "$out" 'all(.grid[]; .user.outcome == "absent")'
expect_eq "$(causes error)" no-pmu-hypervisor

test_case "the probe leaves busy counters alone, and the others as they were, even after a signal"
for commands in clear-log 'signal-write 9 2'; do
	on_model skylake --follow -c "watchdog; steal pmc1; $commands" <<'END'
cp /run/pmu-model/controls before
hwtally doctor --probe=direct >/dev/null || true
diff before /run/pmu-model/controls
cat /run/pmu-model/log
END
	expect_status 0
	expect_match "$out" ' 0x186 '
	expect_no_match "$out" ' 0x(187|c2|4c2|30a) '
done

test_case "the grid and the busy counters survive a snapshot"
through='pmu-model skylake --follow -c watchdog --'
expect_same_from_snapshot --probe=direct
expect_json "$out" '.grid | length == 7'
