# shellcheck shell=sh disable=SC2154 # lib.sh sets $out.
# For scripts that run hwtally.sys under Wine, on a modelled machine. See tests/wine/README.md.
. "$TESTS/helpers/model.sh"
. "$TESTS/helpers/wine.sh"
need nsenter

programs=$WINDOWS_BUILD/tests/wine
driver=$WINDOWS_BUILD/windows/hwtally.sys
loader=/usr/lib/wine/wine64
[ -x $loader ] || loader=wine
model=''

# in_model COMMAND...: where the model's files are. All of Wine runs there.
in_model() {
	# shellcheck disable=SC2086 # These are two words or none.
	nsenter --target "$model" $as_its_user --mount --wd="$PWD" "$@"
}

wine() {
	in_model "$loader" "$@"
}

host_do() {
	wine "$programs/host-do.exe" "$@"
}

controls() {
	in_model cat /run/pmu-model/controls
}

# The writes since the machine started, or since "clear-log".
writes() {
	in_model cat /run/pmu-model/log
}

stop_machine() {
	[ -n "$model" ] || return 0
	in_model wineserver -k || true
	in_model wineserver -w
	kill "$model"
	wait "$model" || true
	model=''
}

# start_machine MACHINE [OPTION...]: with Wine and host.sys, but without the driver.
start_machine() {
	stop_machine
	rm -f machine-started
	pmu-model "$@" -- sh -c ': >machine-started && exec sleep 3600' &
	model=$!
	wait_until test -e machine-started
	as_its_user='--user --preserve-credentials'
	[ "$(readlink /proc/$model/ns/user)" != "$(readlink /proc/$$/ns/user)" ] || as_its_user=''
	in_model wineserver -p
	host_do "start Z:$programs/host.sys" </dev/null >wine.log 2>&1 || { cat wine.log && exit 1; }
}

load_driver() {
	run host_do "load Z:$driver"
	expect_eq "$out" "access D:(A;;FA;;;SY)(A;;FA;;;BA)
loaded" "what loading did"
}

# Wine tells a driver of a closed file some time after its process has gone.
all_closed() {
	host_do state >>events || { fail "the driver has crashed" && exit 1; }
	tail -n 1 events | grep '^files=0' >/dev/null
}

# expect_restored CONTROLS: also that the HAL has its counters back, and that no rule was broken.
expect_restored() {
	: >events
	wait_until all_closed
	expect_eq "$(grep -v '^files=[1-9]' events)" "files=0 granted=0" "the host's events"
	expect_eq "$(controls)" "$1" "the controls"
}

unload_driver() {
	run host_do unload
	expect_status 0
	expect_eq "$out" "" "what unloading left"
}

# Runs kmod-do, and in this shell the commands of its "!" steps.
kmod_do() {
	[ -p answers ] || mkfifo answers
	# shellcheck disable=SC2094 # The loop answers the program.
	{ wine "$programs/kmod-do.exe" "$@" <answers || echo "status=$?"; } |
		while IFS= read -r line; do
			case $line in
			'!'*) if eval "${line#!}" </dev/null; then echo >&3; else echo failed >&3; fi ;;
			*) echo "$line" ;;
			esac
		done 3>answers
}

# steps EXPECTED STEP...: checks the words that kmod-do prints.
steps() {
	expected=$1
	shift
	run kmod_do "$@"
	expect_eq "$(echo "$out" | xargs)" "$expected" "the outcome"
}

# control OWNER REGISTER: as the model has it, as in "control cpu1 0x186".
control() {
	controls | sed -n "s/^$1 $2 //p"
}

defer stop_machine
