# Prints seeded random event lists for the guest `profile`, from round `first` to round `last`:
#
#	PROGRAM CPU OUR-LIST PERF'S-LIST UNITS
#
# A unit is 0 for an event in user mode, which must be exact. For an event that includes the kernel,
# it is what that event counts in user mode.

function random(n) {
	state = state * 16807 % 2147483647
	return int(state / 7) % n
}

# add("OURS[|PERF'S] ...", UNIT): events that count the same in each run of both programs.
function add(names, unit,    list, i, n, both) {
	n = split(names, list, " ")
	for (i = 1; i <= n; i++) {
		split(list[i] "|" list[i], both, "|")
		ours[pool] = both[1]
		theirs[pool] = both[2]
		units[pool++] = unit
	}
}

function fill_pool() {
	add("instructions", 2000005)
	add("cycles|cpu-cycles", 6000015)
	add("branches|branch-instructions", 1000000)
	if (profile ~ /^zen/) {
		add("rc0 RETIRED_INSTRUCTIONS|ex_ret_instr", 2000005)
		add("cpu/event=0xc2/ RETIRED_BRANCH_INSTRUCTIONS|ex_ret_brn", 1000000)
		add("r129 cpu/event=0x29,umask=2/ L1-dcache-loads rd1")
		add(profile == "zen2" ? "llc-misses|r5843" : "llc-misses|rdc44")
		return
	}
	add("rc0", 2000005)
	add("cpu/event=0xc4/", 1000000)
	add("llc-misses|cache-misses cache-misses r412e r81d0 cpu/event=0xd0,umask=0x82/")
	if (profile != "alderlake")
		add("L1-dcache-loads L1-dcache-load-misses")
	if (vendor_names) {
		add("br_inst_retired.all_branches", 1000000)
		add("LONGEST_LAT_CACHE.MISS inst_retired.any_p")
	}
}

# perf 6.1 cannot make a group of a hybrid CPU's events unless each names its PMU.
function spelt(name, ring, pmu) {
	if (pmu && !sub(/^cpu\//, pmu "/", name))
		name = pmu "/" name "/"
	return name (ring && name !~ /\/$/ ? ":" : "") ring
}

function append(our_text, their_text) {
	our_list = our_list our_text
	their_list = their_list their_text
}

function append_event(our_name, their_name, unit,    ring) {
	ring = unit && program == "known-loop" ? rings[1 + random(4)] : "u"
	append(spelt(our_name, ring), spelt(their_name, ring, pmu))
	unit_list = unit_list (ring == "u" ? 0 : unit) ","
}

# Intel's events of loads and stores have only the first four counters. Only a group may have more,
# as it is then refused and not multiplexed.
function draw(    e) {
	do
		e = random(pool)
	while (!at_limit && ours[e] ~ /d0|L1-/ && ++memory_events > 4)
	return e
}

function append_events(count, grouped,    i, e) {
	if (our_list)
		append(",", ",")
	if (grouped)
		append("{", "{")
	for (i = 0; i < count; i++) {
		if (i)
			append(",", ",")
		e = draw()
		append_event(ours[e], theirs[e], units[e])
	}
	if (grouped)
		append("}", "}")
}

# No more than the general counters, so that nothing is multiplexed; then an event that has a fixed
# counter to itself, or that this CPU may lack.
function fitting_list(    left, count, name) {
	for (left = general - random(3); left > 0; left -= count)
		append_events(count = 1 + random(left), random(2))
	if (profile ~ /^(zen|sandybridge|alderlake)/ || random(2))
		name = profile ~ /^zen/ ? "bus-cycles" : "ref-cycles"
	else
		name = "stalled-cycles-backend"
	append(",", ",")
	append_event(name, name)
}

BEGIN {
	split("u,k,uk,", rings, ",")
	general = profile == "skylake" ? 4 : profile ~ /^(sandybridge|icelake)/ ? 8 : 6
	pool = 0
	fill_pool()
	for (round = first; round <= last; round++) {
		state = 1 + round * 7919 + 31 * general + length(profile)
		random(1)
		random(1)
		our_list = their_list = unit_list = ""
		memory_events = 0
		program = round % 2 ? "known-walk" : "known-loop"
		# A group at the limit runs on the efficient core, which has the fewer counters.
		at_limit = (round - 1) % 4 >= 2
		cpu = profile == "alderlake" ? at_limit || random(2) : 0
		pmu = profile != "alderlake" ? "" : cpu ? "cpu_atom" : "cpu_core"
		if (!at_limit)
			fitting_list()
		else
			append_events(general + (round % 2 ? random(3) : 3), 1)
		print program, cpu, our_list, their_list, unit_list
	}
}
