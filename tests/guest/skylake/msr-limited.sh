#!/bin/sh
# With a file capability, a batch keeps to counter registers and their counting bits.
. "$TESTS/lib.sh"

cp "$(command -v msr-do)" /bin/limited
setcap cap_sys_rawio=ep /bin/limited
chmod 666 /dev/cpu/0/msr
defer "rm /bin/limited; chmod 600 /dev/cpu/0/msr; msr-do device 'write 0 0x188 0' 'write 0 0x38d 0'"

limited() {
	run as_user limited keep-going device "$@"
	words=$(echo "$out" | cut -d : -f 1 | xargs)
}

test_case "other registers, and bits that do more than count, are refused"
limited 'read 0 0x1d9' 'write 0 0x3f1 0' 'write 0 0x38e 0' 'write 0 0x188 0x53412e' \
	'update 0 0x38d 8 8' 'write 0 0x38f 0x10' 'write 0 0x188 0x43412e' 'read 0 0x188'
expect_eq "$words" "not-allowed not-allowed not-allowed not-allowed not-allowed reserved-bits ok 0x43412e"

test_case "a counter that interrupts is left alone, and its neighbours are not"
msr-do device 'write 0 0x38d 0xb0'
limited 'write 0 0x38d 0x333' 'update 0 0x38d 0 0x30' 'update 0 0x38d 3 0xf' 'read 0 0x38d'
expect_eq "$words" "not-allowed not-allowed ok 0xb3"

test_case "a stopped counter cannot be started with a leftover INT bit, but can without"
msr-do device 'write 0 0x188 0x13003c'
limited 'update 0 0x188 0x400000 0x400000' 'write 0 0x188 0x43003c' 'read 0 0x188'
expect_eq "$words" "not-allowed ok 0x43003c"
