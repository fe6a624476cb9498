#compdef hwtally
# Commands, options, events and metrics come from the program itself.

# Completes the last name of a list such as {cycles:u,instr
_hwtally_names() {
	local -a names sources
	local option expl
	for option in --machine --catalog; do
		(( $+opt_args[$option] )) && sources+=($option ${(Q)opt_args[$option]})
	done
	names=(${(f)"$($program list --format csv $sources $@ 2>/dev/null)"})
	compset -P '*[,{]'
	_wanted names expl name compadd -M 'm:{a-zA-Z}={A-Za-z}' -qS , -- ${names[2,-1]%%,*}
}

_hwtally_events() { _hwtally_names }
_hwtally_metrics() { _hwtally_names --metrics }

local program=${~words[1]} command=$words[2] row name text action
local -a specs match mbegin mend
local -A opt_args

if (( CURRENT == 2 )) || [[ $command == help ]]; then
	specs=(${(f)"$($program --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  */\1:/p')"})
	_describe command specs
	return
fi

for row in ${(f)"$($program help $command 2>/dev/null)"}; do
	[[ $row =~ '^ +(-., )?(--[a-z-]+)( [A-Z]+)?[^ ]* *(.*)' ]] || continue
	name=$match[2] text="[${match[4]//[][:]/}]"
	case $name in
	--events) action=_hwtally_events ;;
	--metrics) action=_hwtally_metrics ;;
	--format) action="(${${${match[4]/ \(default\)/}/ or / }//,/})" ;;
	--by) action='(function line file module thread)' ;;
	--backend) action='(perf msr kmod)' ;;
	--per) action='(thread process cgroup cpu core die socket node box)' ;;
	--pid) action=_pids ;;
	--catalog) action='_files -/' ;;
	*) [[ $match[3] == ' '(FILE|PAGE) ]] && action=_files || action=' ' ;;
	esac
	if [[ -n $match[3] ]]; then
		specs+=("*$name=$text:${match[3]# }:$action")
		[[ -z $match[1] ]] || specs+=("*${match[1]%, }+$text:${match[3]# }:$action")
	else
		specs+=("$name$text")
		[[ -z $match[1] ]] || specs+=("${match[1]%, }$text")
	fi
done

case $command in
stat | profile | program) specs+=('(-)1:command:_command_names -e' '*::argument:_normal') ;;
catalog) specs+=('1:action:(add list remove)' '2:folder:_files -/') ;;
msr) specs+=('1:action:(dump read write)' '*:register: ') ;;
encode | list) specs+=('*:event:_hwtally_events') ;;
compare | report) specs+=('*:file:_files') ;;
esac

shift words
(( CURRENT-- ))
_arguments -S : $specs
