#!/bin/sh
# explain --script, on modelled machines.
# shellcheck disable=SC2016
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"
. "$TESTS/helpers/explain.sh"

machine=skylake

# verdict SCRIPT [SEVERITY:CAUSE...]: these are all the errors and warnings.
verdict() {
	printf '%s\n' "$1" >script
	shift
	run pmu-model $machine -- hwtally explain --format json --script script
	expect_findings '.severity != "note"' "$@"
}

enable='wrmsr 0x38f $(($(rdmsr -c 0x38f) | 1))'
start="wrmsr 0xc1 0; wrmsr 0x186 0x43412e; $enable"

correct='#!/bin/sh
set -eu
[ "$(id -u)" = 0 ] || exit 1
if ! command -v wrmsr >/dev/null; then echo "install wrmsr"; exit 1; fi
modprobe msr; chmod g+rw /dev/cpu/*/msr
cpu=1 misses=0x412e
global=$(rdmsr -p $cpu 0x38f)     # hexadecimal, without 0x
fixed=`rdmsr -p$cpu -c IA32_FIXED_CTR_CTRL`
wrmsr -p $cpu 0xc1 0
wrmsr -p $cpu 0x186 $((misses | 3 << 16 | 1 << 22))
wrmsr --processor=$cpu 0x38d $(( (fixed & ~0xf) | 2 ))
wrmsr -p $cpu 0x38f \
	$((0x$global | 1 | 1 << 32))
before=$(rdmsr -p $cpu -u 0x309)
taskset -c $cpu ./app >log 2>&1
wrmsr -p $cpu 0x186 0
echo "misses: $(rdmsr -p $cpu -u 0xc1)"
rdmsr -p $cpu -u 0x309 | tee count
wrmsr -p $cpu 0x38d "$fixed"
wrmsr -p $cpu 0x38f 0x$global'

test_case "a correct script passes, and each read is explained"
verdict "$correct"
expect_json "$out" '.findings == [] and (.reads | length) == 5 and
	(.reads[] | select(.line == 17) | .cpus == "1" and (.gives | test("llc-misses"))) and
	(.reads[] | select(.line == 18) | .gives == "instructions in user mode")'
clean=$out

test_case "CRLF, a byte-order mark, sudo and capitals change nothing"
verdict "$(printf '\357\273\277'; printf '%s\n' "$correct" |
	sed 's/^wrmsr/sudo -E WRMSR/; s/0x38f/0X38F/; s/0xc1/0xC1/; s/^rdmsr/sudo \/usr\/sbin\/rdmsr/; s/$/\r/')"
expect_eq "$out" "$clean"

test_case "nothing is run or written"
printf '%s\n' 'touch ran; x=$(touch ran)' "$start" >script
run pmu-model $machine -- sh -c 'hwtally explain --script - <script >&2; cat /run/pmu-model/log'
expect_eq "$out" ''
expect_match "$err" left-running
expect_not test -e ran

test_case "blanket writes and a missing baseline are warnings"
verdict 'wrmsr -a 0x38d 0x333; wrmsr -a 0x38f 0x70000000f; ./app; rdmsr -a 0x309
wrmsr -a 0x38f 0; wrmsr -a 0x38d 0' warning:blanket-write warning:no-baseline
says 'line 1: fixed0 on CPUs 0-3 is neither'
verdict "wrmsr 0x186 0x43412e; $enable; rdmsr 0xc1; sleep 1; rdmsr 0xc1"
verdict "rdmsr 0xc1; wrmsr 0x186 0x43412e; $enable; sleep 1; rdmsr 0xc1"
says 'a baseline'

test_case "the global enable"
verdict 'wrmsr 0xc1 0; wrmsr 0x186 0x43412e; ./app; rdmsr 0xc1' warning:global-enable-off
verdict 'wrmsr 0x309 0; wrmsr 0x38d 3; ./app; rdmsr 0x309' \
	error:global-enable-off warning:blanket-write
says 'set bit 32 of 0x38f'
verdict 'wrmsr 0x309 0; wrmsr 0x38d 3; wrmsr 0x38f 0xf; rdmsr 0x309' \
	error:global-enable-off warning:blanket-write
verdict "wrmsr 0x38f 0; wrmsr 0xc1 0; wrmsr 0x186 0x43412e; ./app; $enable; rdmsr 0xc1" \
	error:global-enable-off warning:blanket-write

test_case "the local enable and the rings"
verdict "wrmsr 0xc1 0; wrmsr 0x186 0x03412e; $enable; ./app; rdmsr 0xc1" error:local-enable-off
verdict "wrmsr 0xc1 0; wrmsr 0x186 0x40412e; $enable; ./app; rdmsr 0xc1" error:no-ring
verdict "wrmsr 0xc1 0; wrmsr 0x186 0x03412e 0x43412e; $enable; ./app; rdmsr 0xc1"
verdict "$start; ./app; rdmsr 0xc2" error:local-enable-off
verdict 'wrmsr 0x38d 0x707; wrmsr 0x38f 0x70000000f; wrmsr 0x30a 0; ./app; rdmsr 0x30a' \
	error:local-enable-off warning:anythread warning:blanket-write

test_case "the final state is judged without a read"
verdict 'wrmsr 0x186 0x03412e' error:local-enable-off
verdict 'wrmsr 0x38d 0x333; wrmsr 0x38f 0xf' error:global-enable-off warning:blanket-write
verdict 'wrmsr 0x186 0x43412e; wrmsr 0x38f 0' error:global-enable-off warning:blanket-write
verdict "$start"
says left-running

test_case "the wrong CPU"
verdict "$start; ./app; rdmsr -p 1 0xc1" error:wrong-cpu
verdict "$start; ./app; rdmsr -a 0xc1" error:wrong-cpu
says 'pmc0 on CPUs 1-3 is read'
verdict "$start; taskset -c 2 ./app; rdmsr 0xc1" error:wrong-cpu
verdict "$start; ./app; rdmsr 0xc1; wrmsr -p 1 0x186 0" warning:wrong-cpu
verdict "$start; wrmsr -p 4 0xc1 0" error:bad-cpu

test_case "values, registers and command lines that are wrong"
verdict 'wrmsr 0x38d 0x700000ff' error:reserved-bits
verdict 'wrmsr 0x18a 0x43412e' error:absent-register
verdict 'wrmsr 0x38e 0' error:read-only-register
verdict 'wrmsr 186 0x43412e' error:unknown-register
verdict 'wrmsr 0x186 43412e' error:bad-input
verdict 'rdmsr 0x186 0x43412e' error:bad-input
verdict 'wrmsr -z 0x186 1' error:bad-input
verdict 'old=$(rdmsr 0x38f); wrmsr 0x38f $old' error:bad-input
says 'without 0x'

test_case "settings around the registers"
verdict "echo 2 | sudo tee /sys/devices/cpu/rdpmc; sysctl kernel.nmi_watchdog=0
$start; perf stat true; rdmsr 0x186" warning:rdpmc-host-wide warning:watchdog warning:counter-stolen
says 'no proof of counting'

test_case "loops are followed"
for list in '0 1 2 3' '{0..3}' '$(seq 0 $(($(nproc) - 1)))'; do
	verdict "for cpu in $list; do for n in 0 1
	do sudo sh -c \"wrmsr -p \$cpu \$((0xc1 + n)) 0; wrmsr -p \$cpu \$((0x186 + n)) 0x43412e\"; done
done; wrmsr -a 0x38f 3; ./app; rdmsr -a 0xc2" warning:blanket-write
	expect_json "$out" '[.reads[].cpus] == ["0-3"]'
done

test_case "arithmetic, quotes, printf, here-documents and taskset's mask"
cat >script <<'EOF'
cat <<-'END'
	no command
	END
value=$(printf 0x%x $(((-(-0x43412e) * 6 / 3 >> 1 ^ 3) % 0x1000000 ^ 3)))
wrmsr '0xc1' \0; wrmsr 0x186 "${value}"; taskset 4 env A=1 ./app; rdmsr 0x186; rdmsr 0xc1
EOF
run pmu-model $machine -- hwtally explain --format csv --script script
says '^read,IA32_PERFEVTSEL0,5,0,"the setting 0x43412e,'
says '^error,wrong-cpu,,,"line 5: the command runs on CPU 2,'

test_case "a here-document's commands, and a variable that is read, are not followed"
verdict "sudo sh <<END
$start
END" error:not-followed
verdict "$start; v=0; read v; wrmsr 0x186 \$v" error:not-followed
verdict "$start; wrmsr -p 0-3 0x186 0" error:bad-input

test_case "without a PMU, the rest is judged for a processor that has one"
echo 'wrmsr 0x309 0; wrmsr 0x38d 3; wrmsr 0x38f 1; ./app; rdmsr 0x309
wrmsr 0xc0010201 0; wrmsr 0xc0010200 0x0300c0; ./app; rdmsr 0xc0010201' >script
run pmu-model $machine -c 'hypervisor; pmu hidden' -- hwtally explain --format json --script script
expect_findings '.severity == "error"' error:no-pmu-hypervisor error:global-enable-off \
	error:local-enable-off
says 'set bit 32 of 0x38f'
says 'set bit 22 of 0xc0010200'

test_case "exit ends a subshell, or else the script"
verdict "(exit 0); $start; wrmsr 0x38e 0" error:read-only-register
verdict "$start; exit 0; wrmsr 0x38e 0"

# write_after LINE [SEVERITY:CAUSE...]: LINE may change V, which is then written to a selector.
write_after() {
	line=$1
	shift
	verdict "V=0x43412e; $line
wrmsr -p 0 0x186 \$V; rdmsr 0x186; $enable" "$@"
}

test_case "what a subshell, a pipeline or a background job sets is gone when it ends"
while IFS= read -r line; do
	write_after "$line"
	expect_json "$out" '.reads[0].gives | test("0x43412e")'
	expect_eq "$(bash -c "V=0x43412e; $line; echo \$V" 2>&1 | tail -n 1)" 0x43412e "bash on $line"
done <<'EOF'
( V=0 )
( V=0; ( V=1 ); exit )
V=0 | cat
true | V=0
echo 0 | read V
{ V=0; exit; } | cat
for V in 0 1; do :; done | cat
V=0 & wait
V=0 && true & wait
{ V=0; } & wait
x=$(V=0)
x=`V=0`
sh -c 'V=0'
V=0 true
f() { V=0; }; V=0x43412e; x=$(f); ( f )
f() { local V=0; }; V=0x43412e; f
if true; then echo "V=$V" V $((V >= 1)) ${V}; fi
EOF

test_case "a new shell gets only what is exported, and a command's words come before its variables"
verdict 'V=0x43412e; sh -c "wrmsr 0x186 \$V"' error:not-followed
verdict 'export V=0x43412e; sudo sh -c "wrmsr 0x186 \$V"' error:not-followed
for line in 'export V=0x43412e; sh -c "wrmsr 0x186 \$V"' 'V=0x43412e sh -c "wrmsr 0x186 \$V"' \
	'V=0x43412e; export V; sudo -E sh -c "wrmsr 0x186 \$V"' 'V=0x43412e; V=0 wrmsr 0x186 $V' \
	'V=0; { V=0x43412e; }; wrmsr 0x186 $V' 'V=0; (V=0x43412e; wrmsr 0x186 $V)' \
	'for V in 0x43412e; do wrmsr 0x186 $V & done; wait'; do
	verdict "$line; rdmsr 0x186; $enable"
	expect_json "$out" '.reads[0].gives | test("0x43412e")'
done

test_case "a variable that may have changed is unknown"
while IFS= read -r line; do
	write_after "$line" error:not-followed
	says 'line 2: the value .* is known only when the script runs'
done <<'EOF'
f() { V=0; }; V=0x43412e; f
function f { read V; }; V=0x43412e; if f; then :; fi
f() { V=0; }; g() { f; }; V=0x43412e; g
if [ -e x ]; then V=0; fi
if [ -e x ]; then for V in 0; do :; done; fi
case $1 in a) unset V ;; esac
while IFS= read -r V; do :; done <values
[ -e x ] && { true; } && V=0
{ [ -e x ]; } && V=0
! ./app && V=0
false && V=0
f() { ./app; }; f && V=0
V=$V$(if [ -e x ]; then echo 0; fi)
V+=0
V[0]=0
((V = 0))
((--V))
: $((V >>= 8))
: "${V:=0}"
let "V = 0"
unset V
printf -v V 0
declare -i V=0
export A V=0
EOF

test_case "the order of a background job's accesses is unknown until something waits for it"
verdict "$start; (sleep 1; wrmsr 0x186 0) & ./app; rdmsr 0xc1" error:not-followed
says 'a background job'
verdict "$start; ./app & wait; rdmsr 0xc1"

test_case "what cannot be followed is reported"
while IFS= read -r line; do
	verdict "$start
$line" error:not-followed
	says 'line 2: '
done <<'EOF'
wrmsr -p $1 0x186 0
wrmsr 0x186 "$VALUE"
wrmsr 0x186 $(cat value)
wrmsr 0x38f $(($(rdmsr -c 0x38f) + 1))
wrmsr 0x186 $((1 ? 2 : 3))
$SUDO wrmsr 0x186 0
if true; then wrmsr 0x186 0; fi
if true; then x=1; fi; wrmsr 0x186 $x
w=wrmsr; while read c; do $w -p $c 0x186 0; done <cpus
for c in /dev/cpu/*; do wrmsr 0x186 0; done
for ((i = 0; i < 4; i++)); do wrmsr -p $i 0x186 0; done
case $1 in stop) wrmsr 0x186 0 ;; esac
stop() { wrmsr 0x186 0; }
function stop { wrmsr 0x186 0; }
[ -e x ] && wrmsr 0x186 0
./app || wrmsr 0x186 0
trap 'wrmsr 0x186 0' EXIT
seq 0 3 | xargs -I{} wrmsr -p {} 0x186 0
echo wrmsr 0x186 0 | sh
dd if=value of=/dev/cpu/0/msr
. ./more.sh
echo "never closed
for c in 0 1; do wrmsr -p $c 0x186 0
EOF

test_case "the three-event formula"
machine=sandybridge-ep
verdict 'wrmsr 0x186 0x63412E; wrmsr 0x187 0x6308D2; wrmsr 0x188 0x6304D2; wrmsr 0x38f 7' \
	warning:anythread warning:erratum warning:mixed-senses warning:blanket-write

test_case "uncore boxes belong to a socket, and need their filter"
box='wrmsr 0xd04 0x10103; wrmsr 0xd10 0x400335'
filter='wrmsr -p1 0xd14 0xc1000000'
verdict "$box; $filter; wrmsr 0xd04 0; ./app; rdmsr -p 5 0xd16"
verdict "$box; $filter; wrmsr 0xd04 0; ./app; rdmsr -p 2 0xd16" error:wrong-cpu
verdict "$box; $filter; ./app; rdmsr 0xd16" error:box-frozen
verdict "$box; wrmsr 0xd04 0; ./app; rdmsr 0xd16" error:empty-filter

test_case "AMD needs the global enable from PerfMonV2"
amd='wrmsr 0xc0010201 0; wrmsr 0xc0010000 0x4300c0; ./app; rdmsr 0xc0010201'
machine=zen3
verdict "$amd"
machine=zen4
verdict "$amd" error:global-enable-off

test_case "the script that program prints passes"
for machine in skylake alderlake lunarlake zen4; do
	run pmu-model $machine -- hwtally program --dry-run -e instructions,cycles,branches:u
	verdict "$out" warning:blanket-write
done

test_case "files that are no script, and scripts past the limits"
machine=skylake
verdict '' error:bad-input
verdict 'ls' error:bad-input
verdict 'for a in $(seq 999); do for b in $(seq 999); do for c in $(seq 999); do :; done; done; done' \
	error:too-large
verdict 'for n in $(seq 201); do wrmsr 0x186 $((n << 24)); done' error:too-large
verdict 'x=ab; for a in $(seq 99); do x=$x$x; done' error:too-large
verdict 'export x="sh -c \"\$x\""; sh -c "$x"' error:too-large
run hwtally explain --script absent
expect_status 1
expect_match "$err" 'cannot open absent'
printf 'if x; then wrmsr \033[2J; fi\n' >script
run hwtally explain --script script
says not-followed
expect_no_match "$out" "$(printf '\033')"
