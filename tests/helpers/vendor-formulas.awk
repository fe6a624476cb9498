# Works out vendors' formulas on its own, and compares the values with hwtally's.
#
# The first file is the output of "metric-tool values". The second has a metric on each line: name,
# factor, formula, and for intel/perfmon its aliases as ALIAS=EVENT and ALIAS=#CONSTANT.
# Prints "agree", "differ" or "unsupported" for each. The variables threads, hz and midr describe
# the machine.

# One spelling for an event, whether it is Intel's, Linux's or hwtally's.
function plain(event) {
	event = toupper(event)
	gsub(/\\/, "", event)
	gsub(/@/, "/", event)
	if (event ~ /^UNCORE_[A-Z]*_0\//)
		event = event ":ONE_UNIT"
	sub(/^[A-Z_0]*\//, "", event)
	sub(/\/K$|:K$/, ":SUP", event)
	sub(/\/U$|:U$/, ":USER", event)
	sub(/\//, "", event)
	sub(/,(CMASK|THRESH)=/, ":C", event)
	sub(/,EDGE=/, ":E", event)
	sub(/,UMASK=/, ":U", event)
	sub(/,OFFCORE_RSP=/, ":OCR_MSR_VAL=", event)
	if (sub(/,CONFIG1=/, ":FILTER1=", event))
		sub(/00000000$/, "", event)
	return event in renamed ? renamed[event] : event
}

function constant(name) {
	name = tolower(name)
	if (name ~ /^[0-9]+$/)
		return name + 0
	if (!(name in constants))
		unknown++
	return constants[name]
}

function named(name,    value) {
	if (name in alias)
		name = alias[name]
	if (name ~ /^#/)
		return constant(substr(name, 2))
	if (tolower(name) in constants)
		return constant(name)
	if (name in formulas)
		return evaluate(formulas[name])
	if (plain(name) in counts)
		return counts[plain(name)]
	unknown++
	return 1
}

function divide(a, b) {
	unknown += !b
	return b ? a / b : 1
}

function call(name,    a, b) {
	at++
	if (name == "strcmp_cpuid_str") {
		a = tokens[at]
		at += 2
		return substr(a, 1, 9) == substr(midr, 1, 9) && ("" midr) >= ("" a)
	}
	a = choice()
	at++
	b = choice()
	at++
	if (name == "d_ratio")
		return divide(a, b)
	return (name == "min") == (a < b) ? a : b
}

function operand(    token, value) {
	token = tokens[at++]
	if (token == "-")
		return -operand()
	if (token ~ /^[0-9.]+(e[0-9]+)?$/)
		return token + 0
	if (token != "(")
		return tokens[at] == "(" ? call(token) : named(token)
	value = choice()
	at++
	return value
}

function apply(op, a, b) {
	if (op == "|") return a || b
	if (op == "^") return !a != !b
	if (op == "<") return a < b
	if (op == ">") return a > b
	if (op == ">=") return a >= b
	if (op == "+") return a + b
	if (op == "-") return a - b
	return op == "*" ? a * b : divide(a, b)
}

function chain(level,    value, op) {
	if (level > 5)
		return operand()
	for (value = chain(level + 1); levels[tokens[at]] == level; value = apply(op, value, chain(level + 1)))
		op = tokens[at++]
	return value
}

# What is unknown in the branch that is not taken does not matter.
function choice(    before, first, in_first, condition, second) {
	before = unknown
	first = chain(1)
	if (tokens[at] != "if")
		return first
	in_first = unknown - before
	unknown = before
	at++
	condition = chain(1)
	at++
	before = unknown
	second = choice()
	if (condition)
		unknown = before + in_first
	return condition ? first : second
}

function evaluate(formula,    words, count, i, resume, value) {
	gsub(/\\,/, "\\;", formula)
	gsub(/[-+*\/(),<>|^]/, " & ", formula)
	gsub(/> +=/, ">= ", formula)
	gsub(/\\;/, ",", formula)
	count = split(formula, words, " ")
	resume = at
	at = top + 1
	for (i = 1; i <= count; i++)
		tokens[++top] = words[i]
	tokens[++top] = "end"
	value = choice()
	if (tokens[at] != "end")
		unknown++
	at = resume
	return value
}

function compare(line,    fields, count, i, equals, name, wanted, error) {
	count = split(line, fields, "\t")
	name = fields[1]
	if (name in reasons)
		return "unsupported\t" name "\t" reasons[name]
	split("", alias)
	for (i = 4; i <= count; i++) {
		equals = index(fields[i], "=")
		alias[substr(fields[i], 1, equals - 1)] = substr(fields[i], equals + 1)
	}
	unknown = top = 0
	wanted = fields[2] * evaluate(fields[3])
	if (unknown && name in undefined)
		return "agree\t" name
	error = wanted ? values[name] / wanted - 1 : values[name]
	if (!unknown && name in values && values[name] != "" && error < 1e-9 && error > -1e-9)
		return "agree\t" name
	return "differ\t" name "\t" values[name] "\t" (unknown ? "unknown" : wanted)
}

function load(table, text,    pairs, count, i) {
	count = split(text, pairs, " ")
	for (i = 1; i < count; i += 2)
		table[pairs[i]] = pairs[i + 1]
}

BEGIN {
	FS = "\t"
	load(levels, "| 1 ^ 2 < 3 > 3 >= 3 + 4 - 4 * 5 / 5")
	load(renamed, "TOPDOWN.SLOTS:PERF_METRICS SLOTS TOPDOWN.SLOTS:PERCORE SLOTS " \
	     "PERF_METRICS.RETIRING TOPDOWN-RETIRING PERF_METRICS.BAD_SPECULATION TOPDOWN-BAD-SPEC " \
	     "PERF_METRICS.FRONTEND_BOUND TOPDOWN-FE-BOUND PERF_METRICS.BACKEND_BOUND TOPDOWN-BE-BOUND " \
	     "PERF_METRICS.HEAVY_OPERATIONS TOPDOWN-HEAVY-OPS PERF_METRICS.MEMORY_BOUND TOPDOWN-MEM-BOUND " \
	     "PERF_METRICS.BRANCH_MISPREDICTS TOPDOWN-BR-MISPREDICT " \
	     "PERF_METRICS.FETCH_LATENCY TOPDOWN-FETCH-LAT IDQ.MITE_UOPS:C5 IDQ.MITE_CYCLES_OK")
	load(constants, "durationtimeinmilliseconds 2500 durationtimeinseconds 2.5 duration_time 2.5 " \
	     "socket_count 2 chas_per_socket 3 slots 5 system_tsc_freq " hz " threads_per_core " threads \
	     " hyperthreading_on " threads - 1 " cores_per_socket " 4 / threads)
	constants["system.sockets[0].cpus.count * system.socket_count"] = 8
}

NR == FNR {
	name = $2
	sub(/^catalog\./, "", name)
	sub(/(@performance)?(:? .*)?$/, "", name)
	if ($1 == "count")
		counts[plain($2)] = $3
	else if ($1 == "value")
		values[name] = $3
	else if ($1 == "division-by-zero")
		undefined[name] = 1
	else if ($1 == "unsupported-metric" && name !~ /@efficient/)
		reasons[name] = substr($2, index($2, ": ") + 2)
	next
}

{
	lines[++line_count] = $0
	if (NF == 3)
		formulas[$1] = $3
}

END {
	for (line = 1; line <= line_count; line++)
		print compare(lines[line])
}
