# shellcheck shell=sh
# Small CPUID dumps, for tests that need a processor and none of its details.

# write_dump FILE VENDOR-REGISTERS SIGNATURE [LEAF-1-ECX [LEAF-A]]
write_dump() {
	cat >"$1" <<END
CPU 0:
   0x00000000 0x00: eax=0x0000000a $2
   0x00000001 0x00: eax=$3 ebx=0x00000000 ecx=${4:-0x00000000} edx=0x00000000
   0x0000000a 0x00: ${5:-eax=0x00000000 ebx=0x00000000 ecx=0x00000000 edx=0x00000000}
   0x80000000 0x00: eax=0x80000001 ebx=0x00000000 ecx=0x00000000 edx=0x00000000
   0x80000001 0x00: eax=0x00000000 ebx=0x00000000 ecx=0x00800000 edx=0x00000000
END
}

# intel_dump FILE SIGNATURE [UNAVAILABLE-EVENTS [LEAF-1-ECX]]: four general and three fixed counters.
intel_dump() {
	write_dump "$1" "ebx=0x756e6547 ecx=0x6c65746e edx=0x49656e69" "$2" "${4:-}" \
		"eax=0x07300404 ebx=${3:-0x00000000} ecx=0x00000000 edx=0x00000603"
}

# amd_dump FILE SIGNATURE: six counters.
amd_dump() {
	write_dump "$1" "ebx=0x68747541 ecx=0x444d4163 edx=0x69746e65" "$2"
}
