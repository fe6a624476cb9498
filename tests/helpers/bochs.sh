# shellcheck shell=sh
# For the Bochs guests, whose registers keep what is written and count nothing. It uses Debian's
# msr-tools, so that hwtally does not check itself.

peek() {
	"$DEBIAN/rdmsr" -a "$1" | xargs
}

controls() {
	for register in 0x186 0x187 0x188 0x189 0x38d 0x38f; do
		"$DEBIAN/rdmsr" -a $register
	done
}

# add CPU REGISTER AMOUNT: what the hardware would have counted.
add() {
	"$DEBIAN/wrmsr" -p "$1" "$2" $(($("$DEBIAN/rdmsr" -p "$1" -u "$2") + $3))
}

# set_register REGISTER VALUE: on each CPU, until the script ends.
set_register() {
	for cpu in 0 1; do
		defer "$DEBIAN/wrmsr -p $cpu $1 0x$("$DEBIAN/rdmsr" -p $cpu "$1")"
	done
	"$DEBIAN/wrmsr" -a "$1" "$2"
}

# Starting jq takes Bochs many seconds, so these replace the checks of direct.sh that use it.
# shellcheck disable=SC2154
tallies() {
	printf '%s' "$err" | tr -d ' \n"' | grep -oE 'value:[0-9a-z]+,status:[a-z]+(,cause:[a-z-]+)?' |
		sed 's/^value://; s/,status:counted//; s/.*,status:suspect,cause://' | xargs
}

expect_counts() {
	expect_eq "$(tallies)" "$*" "the counts"
}

expect_suspect() {
	expect_status 125
	expect_counts "$1"
}

expect_refusal() {
	expect_status 125
	expect_match "$err" "\"cause\": \"$1\""
}
