# shellcheck shell=sh
# Holds our rdmsr and wrmsr against Debian's. It writes registers: only for a guest or the model.
# "sh msr-tools.sh FOLDER-OF-DEBIANS PART" prints each difference, then how many it compared.

theirs=$1 compared=0
ours=$(dirname "$(command -v rdmsr)")

# Runs in the program's folder, so that both have one name in getopt's messages. The texts of
# --help and --version are our own, as are the lines that give a cause.
outcome() {
	folder=$1
	shift
	[ "$1" = rdmsr ] || "$theirs/wrmsr" -a 0x402 0x55
	status=0
	PATH=$folder "$@" 2>errors >output || status=$?
	# This complaint of theirs goes to standard output, where a script takes it for a value.
	[ $status != 127 ] || sed -i '/^Failed to parse register number/d' output
	echo "$status $(od -An -tx1 output)"
	if [ $status = 127 ]; then
		grep -E '^(rd|wr)msr: (open|pread|pwrite|invalid|option|unrecognized)' errors
	elif [ $status != 0 ]; then
		cat errors
	fi
	[ "$1" = rdmsr ] || "$theirs/rdmsr" -a 0x402
}

same() {
	compared=$((compared + 1))
	[ "$(outcome "$ours" "$@")" = "$(outcome "$theirs" "$@")" ] ||
		echo "$*: $(outcome "$ours" "$@"), not $(outcome "$theirs" "$@")"
}

# Each CPU holds another value, so that one call compares several. The top bit of each field is
# clear on CPU 0, which is the one that -d reads.
formats() {
	cpu=0
	for value in 0x0123456709ab4d6e 0xffffffffffffffff 0 0x8000000080008001; do
		"$theirs/wrmsr" -p $cpu 0x402 $value 2>/dev/null
		cpu=$((cpu + 1))
	done
	for field in '' -f0:0 -f7:0 -f15:4 -f31:0 -f63:32 -f63:63; do
		for style in '' c 0 c0; do
			for base in ax aX au ao ar d; do
				same rdmsr "-$base$style" $field 0x402
			done
		done
	done
}

widths() {
	"$theirs/wrmsr" 0x402 0
	for high in $(seq 0 63); do
		for base in x d u o; do
			same rdmsr "-0$base" -f "$high:0" 0x402
		done
	done
}

usage() {
	"$theirs/wrmsr" -p1 0x402 0x1234
	while read -r line; do
		eval "same $line"
	done <<-'EOF'
		rdmsr 0x402
		rdmsr -p1 1026
		rdmsr -p 0x1 02002
		rdmsr 0X402 --cpu 1 --capital-hex
		rdmsr --proc=1 --c-lang --zero-fill --oct +0x402
		rdmsr --all --unsigned --zero-pad --bitfield 7:4 0x402
		rdmsr --signed -p1 0x402
		rdmsr --dec --hexa --raw -p1 0x402
		rdmsr -a -p1 0x402
		rdmsr -p1 -a 0x402
		rdmsr -rdx -p1 -f 8:1x 0x402
		rdmsr -p '' -- 0x402
		rdmsr -h
		rdmsr --version
		rdmsr
		rdmsr 0x402 0x402
		rdmsr -z 0x402
		rdmsr --c 0x402
		rdmsr --nothing 0x402
		rdmsr 0x402 -p
		rdmsr -p x 0x402
		rdmsr -p -1 0x402
		rdmsr -p 200 0x402
		rdmsr -f 64:0 0x402
		rdmsr -f 1:2 0x402
		rdmsr -f 3 0x402
		rdmsr 0x402z
		rdmsr 0x12345678
		rdmsr -a 0x12345678
		wrmsr 0x402 0x1234567890abcdef
		wrmsr -p1 1026 0606
		wrmsr -a 0x402 1 2 3
		wrmsr 0x402 18446744073709551615 --cpu=1
		wrmsr --all --processor 1 0x402 +7
		wrmsr -- 0x402 -2
		wrmsr 0x402 -2
		wrmsr --help
		wrmsr -V
		wrmsr
		wrmsr 0x402
		wrmsr -x 0x402 1
		wrmsr -p 200 0x402 1
		wrmsr 0x402z 1
		wrmsr 0x6e1 0x100000000
		wrmsr -a 0x6e1 0x100000000
	EOF
}

"$2"
echo "$compared compared"
