# shellcheck shell=bash
# Completion for hwtally(1). Commands, options, events and metrics come from the program itself.

# _hwtally_offer WORD [PREFIX] <NAMES: offers the lines that begin with WORD, in any letter case.
_hwtally_offer() {
	local name
	while IFS= read -r name; do
		[[ ${name,,} != "${1,,}"* ]] || COMPREPLY+=("${2-}$name")
	done
}

# _hwtally_names [--metrics]: completes the last name of a list such as {cycles:u,instr
_hwtally_names() {
	local last=${cur##*[,\{]} sources=() i
	for ((i = 2; i < cword - 1; i++)); do
		[[ ${words[i]} != --machine && ${words[i]} != --catalog ]] ||
			sources+=("${words[i]}" "${words[i + 1]/#\~\//$HOME/}")
	done
	_hwtally_offer "$last" "${cur%"$last"}" < <(
		"$program" list --format csv "${sources[@]}" "$@" 2>/dev/null |
			sed -n '2,$s/^\([[:alnum:]_./-]*\),.*/\1/p' | sort -u
	)
	compopt -o nospace 2>/dev/null
	__ltrim_colon_completions "$cur"
}

# Whether the command's help gives this option an argument.
_hwtally_takes_argument() {
	[[ $1 =~ ^--?[[:alpha:]][[:alpha:]-]*$ ]] &&
		grep -qE -e "^ +(-., )?$1(, --[a-z-]+)? [A-Z]" <<<"$help"
}

_hwtally_argument() {
	case $prev in
	-e | --events) _hwtally_names ;;
	-M | --metrics) _hwtally_names --metrics ;;
	--format) _hwtally_offer "$cur" < <(sed -n 's/^  --format FORMAT *//p' <<<"$help" | grep -oE '[a-z]+' | grep -vxE 'default|or') ;;
	--by) _hwtally_offer "$cur" < <(printf '%s\n' function line file module thread) ;;
	--backend) _hwtally_offer "$cur" < <(printf '%s\n' perf msr kmod) ;;
	--per) _hwtally_offer "$cur" < <(printf '%s\n' thread process cgroup cpu core die socket node box) ;;
	-p | --pid) _hwtally_offer "$cur" < <(cat /proc/[0-9]*/comm 2>/dev/null) ;;
	--unit) _hwtally_offer "$cur" < <(find /sys/fs/cgroup/ -type d -name '*.service' -printf '%f\n' 2>/dev/null) ;;
	--catalog) _filedir -d ;;
	-o | --output | --html | --input | --save | --machine | --metrics-file | --script | --snapshot) _filedir ;;
	esac
}

# Prints the place of the measured command, if the cursor has reached it.
_hwtally_measured() {
	local i
	for ((i = 2; i <= cword; i++)); do
		if [[ ${words[i - 1]} == -- ]] ||
			{ [[ ${words[i]} != -* ]] && ! _hwtally_takes_argument "${words[i - 1]}"; }; then
			echo "$i"
			return
		fi
	done
	return 1
}

# Hands over to that command's completion, which counts words as readline splits them.
_hwtally_hand_over() {
	local skipped='' offset=0 before
	printf -v before %s "${words[@]:0:$1}"
	while ((${#skipped} < ${#before})); do skipped+=${COMP_WORDS[offset++]}; done
	_command_offset "$offset"
}

_hwtally() {
	local cur prev words cword split program help place
	_init_completion -s -n : || return
	program=${words[0]/#\~\//$HOME/}

	if ((cword == 1)) || [[ ${words[1]} == help ]]; then
		_hwtally_offer "$cur" < <(
			"$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\) .*/\1/p'
			printf '%s\n' --help --version
		)
		return
	fi

	help=$("$program" help "${words[1]}" 2>/dev/null) || return
	if [[ ${words[1]} == stat || ${words[1]} == profile || ${words[1]} == program ]] && place=$(_hwtally_measured); then
		_hwtally_hand_over "$place"
	elif [[ $split == true ]] || _hwtally_takes_argument "$prev"; then
		_hwtally_argument
	elif [[ $cur == -* ]]; then
		_hwtally_offer "$cur" < <(sed -En 's/^ +(-., )?(--[a-z-]+).*/\2/p' <<<"$help")
	else
		case ${words[1]}:$cword in
		catalog:2) _hwtally_offer "$cur" < <(printf '%s\n' add list remove) ;;
		catalog:*) _filedir -d ;;
		msr:2) _hwtally_offer "$cur" < <(printf '%s\n' dump read write) ;;
		encode:* | list:*) _hwtally_names ;;
		compare:* | report:*) _filedir ;;
		esac
	fi
}

complete -F _hwtally hwtally
