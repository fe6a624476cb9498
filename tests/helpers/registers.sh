# shellcheck shell=sh disable=SC2154 # lib.sh sets $err.
# For tests of the direct backends in the counting guests. It reads the registers with Debian's
# msr-tools, so that hwtally does not check itself.
# needs: msr-tools

# peek REGISTER: its value on each CPU.
peek() {
	"$DEBIAN/rdmsr" -a "$1" | xargs
}

# on_each VALUE: what peek prints if every CPU has it.
on_each() {
	for _ in $(seq "$(nproc)"); do printf '%x\n' $(($1)); done | xargs
}

# Those of the cores, and then those of the first box of the cache.
controls() {
	case $PROFILE in
	zen2) set -- 0xc0010200 0xc0010202 0xc0010204 0xc0010206 0xc0010208 0xc001020a ;;
	zen4) set -- 0xc0010200 0xc0010202 0xc0010204 0xc0010206 0xc0010208 0xc001020a 0xc0000301 ;;
	skylake*) set -- 0x186 0x187 0x188 0x189 0x38d 0x38f ;;
	*) set -- 0x186 0x187 0x188 0x189 0x18a 0x18b 0x38d 0x38f ;;
	esac
	case $PROFILE in
	zen*) set -- "$@" 0xc0010230 0xc001023a ;;
	sandybridge) set -- "$@" 0x391 0x700 0x701 ;;
	alderlake) set -- "$@" 0x2ff0 0x2000 0x2001 ;;
	*) set -- "$@" 0xe01 0x700 0x701 ;;
	esac
	for register; do
		"$DEBIAN/rdmsr" -a "$register"
	done
}

# set_register REGISTER VALUE: on each CPU, until the script ends.
set_register() {
	for cpu in $(seq 0 $(($(nproc) - 1))); do
		defer "$DEBIAN/wrmsr -p $cpu $1 0x$("$DEBIAN/rdmsr" -p "$cpu" "$1")"
	done
	"$DEBIAN/wrmsr" -a "$1" "$2"
}

# walk_on CPU...: 20,000 LLC misses and 100,000 references on each.
walk_on() {
	for cpu; do
		taskset -c "$cpu" known-walk
	done
}

# Starting jq takes a guest with simulated caches seconds, and adds millions to what a whole CPU
# counts. So these do without it, and replace the checks of direct.sh.

# A line for each count of the last run: its value, status and cause.
tallies() {
	printf '%s' "$err" | tr -d ' \n"' | sed 's/metrics:.*//' |
		grep -oE 'value:[0-9a-z.]+,status:[a-z]+(,cause:[a-z-]+)?' |
		sed 's/[a-z]*://g; s/,/ /g'
}

# expect_about VALUE...: the last run counted these, and at most a quarter more. The direct backends
# count whole CPUs, so the work of the test's own shell and tools comes on top.
expect_about() {
	expect_eq "$(tallies | awk -v known="$*" '{ split(known, n) }
		{ print ($2 == "counted" && $1 >= n[NR] && $1 <= 1.25 * n[NR] ? n[NR] : $0) }' | xargs)" \
		"$*" "the counts"
}

expect_suspect() {
	expect_status 125
	expect_match "$(tallies | head -n 1)" " suspect $1\$"
}

expect_refusal() {
	expect_status 125
	expect_match "$err" "\"cause\": \"$1\""
}
