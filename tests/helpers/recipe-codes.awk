# Holds the output of "metric-tool plan" (the second file) against a vendor's events (the first):
# PMU, name, code, unit mask, its extension, counter mask, edge, counters. Prints what is wrong.

function number(text,    value, i) {
	text = tolower(text)
	sub(/,.*/, "", text)
	if (!sub(/^0x/, "", text))
		return text + 0
	for (i = 1; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

function either(a, b,    bit, value) {
	for (bit = 1; a || b; bit *= 2) {
		value += a % 2 || b % 2 ? bit : 0
		a = int(a / 2)
		b = int(b / 2)
	}
	return value + 0
}

function digits(from, count) {
	return number("0x" substr($4, from, count))
}

function is_listed(pmu, code, umask,    masks, count, i, union, found) {
	count = split(umasks[pmu, code], masks, " ")
	for (i = 1; i <= count; i++)
		if (either(masks[i], umask) == umask) {
			union = either(union, masks[i])
			found = 1
		}
	return found && union == umask
}

BEGIN { FS = "\t"; CONVFMT = "%.0f" }

NR == FNR {
	umask = number($4) + 256 * number($5)
	umasks[$1, number($3)] = umasks[$1, number($3)] " " umask
	codes[$1, tolower($2)] = number($3) " " umask " " number($6) " " number($7)
	counters[$1, tolower($2)] = $8
	next
}

# The kernel defines these.
$2 ~ /^(software|power|msr|uncore_imc)$/ { next }

# CPUID vouches for Intel's architectural events, which Westmere's file has with other unit masks.
$4 ~ /^0+c[045]$/ && codes["cpu", "inst_retired.any_p"] ~ /^192 1 / {
	checked++
	next
}

{
	name = tolower($3)
	sub(/@.*/, "", name)
	code = digits(15, 2)
	umask = digits(13, 2)
	if ($2 ~ /^armv8/) {
		code += 256 * umask
		umask = 0
	} else if ($2 ~ /^uncore/) {
		umask += 256 * digits(1, 8)
	} else {
		code += 256 * digits(1, 8)
	}
	own = code " " umask " " digits(9, 2) " " int(digits(11, 2) / 4) % 2
	if (($2, name) in codes && codes[$2, name] != own)
		print $3 " is " own ", and the vendor's is " codes[$2, name]
	else if (!is_listed($2, code, umask))
		print $3 " (" own ") is not made of the vendor's unit masks"
	if (counters[$2, name] ~ /^[0-9]/ && $5 < 32 && !index("," counters[$2, name] ",", "," $5 ","))
		print $3 " cannot use counter " $5
	if ($5 >= 0 && taken[$1, $2, $5]++)
		print $3 " shares counter " $5
	checked++
}

END { if (!checked) print "no event was checked" }
