#!/bin/sh
# Completion in bash and zsh: lines are typed into real shells, which then show what they hold.
# packages: bash-completion zsh
# seconds: 5
. "$TESTS/lib.sh"
. "$TESTS/helpers/dump.sh"

need zsh
[ -e /usr/share/bash-completion/bash_completion ] || skip "bash-completion is not installed"
intel_dump skylake 0x000506e3
touch saved.json
mkdir functions
cp "$SOURCE/packaging/completion/hwtally.zsh" functions/_hwtally

# Control-T adds the line to the file "lines", and clears it.
cat >bashrc <<'END'
. /usr/share/bash-completion/bash_completion
. "$SOURCE/packaging/completion/hwtally.bash"
bind -x '"\C-t": echo "$READLINE_LINE" >>lines; READLINE_LINE='
PS1=ready
END
cat >.zshrc <<'END'
fpath=($PWD/functions $fpath)
autoload compinit && compinit -u -D
keep() { print -r -- $BUFFER >>lines; BUFFER=; }
bindkey -e; zle -N keep; bindkey '^T' keep
PS1=ready
END
cat >type.zsh <<'END'
zmodload zsh/zpty
zpty shell "$@"
zpty -r shell screen '*ready*'
while IFS='|' read -r typed _; do zpty -w -n shell "hwtally $typed"$'\t\C-t'; done <cases
zpty -w shell exit
zpty -r shell >/dev/null
END
cat >cases <<'END'
doc|doctor
stat --allow-m|stat --allow-missing
stat --format j|stat --format json
compare --format m|compare --format markdown
stat --format=c|stat --format=csv
stat -e page-f|stat -e page-faults
stat -a -e task-clock:u,context-s|stat -a -e task-clock:u,context-switches
encode --machine skylake -M llc-miss-r|encode --machine skylake -M llc-miss-ratio
encode --machine skylake mem_load_retired.l3_mi|encode --machine skylake MEM_LOAD_RETIRED.L3_MISS
report sav|report saved.json
msr du|msr dump
stat -e task-clock:u -- hwtally-expo|stat -e task-clock:u -- hwtally-exporter
stat -r 3 cat sav|stat -r 3 cat saved.json
stat --per thr|stat --per thread
stat --no-inh|stat --no-inherit
stat -p 1 --chil|stat -p 1 --children
profile --by mod|profile --by module
profile cat sav|profile cat saved.json
END

for shell in 'bash --rcfile bashrc' 'zsh -d'; do
	test_case "${shell%% *} completes commands, options, events, metrics and the measured command"
	: >lines
	# shellcheck disable=SC2086
	HOME=$tmp ZDOTDIR=$tmp TERM=xterm timeout 120 zsh -f type.zsh $shell || true
	expect_eq "$(sed 's/^hwtally //; s/[ ,]$//' lines)" "$(cut -d '|' -f 2 cases)"
done
