#!/bin/sh
# rdmsr and wrmsr on the model: the same as Debian's, but for its faults.
# seconds: 4
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

for part in formats:168 widths:256 usage:45; do
	test_case "the same as msr-tools: ${part%:*}"
	if ! /usr/sbin/rdmsr -V 2>&1 | grep -q msr-tools; then
		skip_case "Debian's msr-tools is not installed"
		continue
	fi
	run pmu-model skylake -- sh "$TESTS/helpers/msr-tools.sh" /usr/sbin "${part%:*}"
	expect_eq "$out" "${part#*:} compared"
done

test_case "a value that is no number is refused, and nothing is written"
for value in 43412e zzz '' 0x 08 0x10000000000000000 18446744073709551616; do
	run pmu-model skylake -- sh -c "wrmsr 0x186 0 '$value'; echo \$?; cat /run/pmu-model/log"
	expect_eq "$out" 127
done
run pmu-model skylake -- wrmsr 0x186 43412e
expect_match "$err" 'did you mean 0x43412e'

test_case "names work, and a wrong one is not register 0"
on_model skylake <<'EOF'
wrmsr -p1 ia32_perfevtsel2 0x43412e; rdmsr -p1 0x188; rdmsr -p1 PERFEVTSEL2; rdmsr PERFEVSEL2
EOF
expect_status 127
expect_eq "$out" "43412e
43412e"
expect_match "$err" 'unknown-register'

test_case "-d is two's complement"
on_model skylake <<'EOF'
wrmsr 0x402 0xfffffffffffffffe; echo $(rdmsr -d 0x402) $(rdmsr -d0 -f7:0 0x402) $(rdmsr -d -f1:1 0x402)
EOF
expect_eq "$out" '-2 -002 -1'

test_case "a failed wrmsr -a gives a control its old value back"
for nth in 1 2 3 4; do
	on_model skylake -c "set 0x186 0x3c cpu=1; fail-write $nth" <<-'EOF'
		wrmsr -a 0x186 0x43412e || echo $? $(rdmsr -a 0x186)
	EOF
	expect_eq "$out" '4 0 3c 0 0'
done
expect_match "$err" 'old value is back on CPUs 0-2'
on_model skylake-sp -c 'set 0xe01 0x35; fail-write 4' <<'EOF'
wrmsr -a 0xe01 0x402135 || echo $(rdmsr -a 0xe01)
EOF
expect_eq "$out" '35 35 35 35 35 35 35 35'

test_case "any other register is not written twice, and the changed CPUs are listed"
on_model skylake -c 'fail-write 3' <<'EOF'
wrmsr -a 0x402 7 || echo $? $(rdmsr -a 0x402) $(wc -l </run/pmu-model/log)
EOF
expect_eq "$out" '4 7 7 0 0 3'
expect_match "$err" 'new value stays on CPUs 0-1'

test_case "refusals have a cause and a fix"
for refusal in 'driver none:msr-driver-missing' 'writes off:msr-writes-off' 'writes lockdown:lockdown'; do
	run pmu-model skylake -c "${refusal%:*}" -- wrmsr -a 0x186 0
	expect_status 127
	expect_match "$err" "^wrmsr: ${refusal#*:}: "
	expect_match "$err" '^  fix: '
done
run pmu-model skylake -- rdmsr -p 300 0x186
expect_match "$err" 'there is no CPU 300'

test_case "a CPU without MSRs gives 3"
run pmu-model skylake -c no-msrs -- rdmsr -p 1 0x186
expect_status 3
expect_eq "$err" "rdmsr: CPU 1 doesn't support MSRs"
run pmu-model skylake -c no-msrs -- wrmsr -a 0x186 0
expect_status 3
expect_match "$err" "^wrmsr: CPU 0 doesn't support MSRs$"

test_case "-a skips an offline CPU"
run pmu-model skylake -c 'set 0x402 9 cpu=3; offline 2' -- rdmsr -a 0x402
expect_eq "$out" "0
0
9"

test_case "output that is lost is an error, and reaches no register"
for redirection in '>/dev/full' '>&-'; do
	run pmu-model skylake -- sh -c "rdmsr 0x402 $redirection"
	expect_status 127
	expect_match "$err" write-failed
done
run pmu-model skylake -- sh -c 'wrmsr 0x38f 0xff 2>&- >&- <&-; cat /run/pmu-model/log'
expect_eq "$out" '0 0x38f 0xff failed'
