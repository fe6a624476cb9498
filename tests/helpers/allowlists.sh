# shellcheck shell=sh
# Allowlists as kmod-walk prints them, written out apart from the tables.

# registers FIRST COUNT BITS
registers() {
	for n in $(seq 0 $(($2 - 1))); do printf '%#x %s\n' $(($1 + n)) "$3"; done
}

skylake_core() {
	registers 0xc1 4 0xffffffffffff
	registers 0x186 4 0xffe7ffff
	registers 0x1a6 2 0x3fffff8fff
	registers 0x309 3 0xffffffffffff
	printf '%s\n' '0x345 0' '0x38d 0x777' '0x38e 0' '0x38f 0x70000000f' '0x392 0' '0x3f7 0x7fff17'
	registers 0x4c1 4 0xffffffffffff
}

skylake_uncore() {
	echo 0x702 0
	for box in $(seq $((0xe00)) 16 $((0xfb0))); do
		registers "$box" 1 0x10100
		registers $((box + 1)) 4 0xffccffff
		registers $((box + 5)) 1 0x7fe1fff
		registers $((box + 6)) 1 0xfffffe3b
		registers $((box + 8)) 4 0xffffffffffff
	done
}

client_box() {
	registers "$1" 2 0x1fc4ffff
	registers $(($1 + 6)) 2 0xfffffffffff
}

client_uncore() {
	for box in $(seq $((0x700)) 16 $((0x760))); do client_box "$box"; done
	echo 0xe01 0x20000000
	client_box 0xf70
}
