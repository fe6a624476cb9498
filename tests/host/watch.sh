#!/bin/sh
# watch, driven in tmux, against the model.
# packages: tmux
# seconds: 8
. "$TESTS/lib.sh"
. "$TESTS/helpers/model.sh"

need tmux

terminal() {
	LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$tmp/tmux" "$@"
}
defer 'terminal kill-server 2>/dev/null'

shows() {
	terminal capture-pane -p >screen && grep -Eq -- "$1" screen
}

# press KEY PATTERN
press() {
	terminal send-keys "$1"
	wait_until shows "$2"
}

# Work arrives all the time, the most on CPU 5. What must come back is saved before and after.
cat >session <<-'END'
	state() { stty -g; cat /run/pmu-model/controls; }
	state >before
	while pmu-do 'work instructions 1000; work cycles 1000; work instructions 9000 cpu=5'; do
		sleep 0.02
	done &
	sh -c 'echo $$ >pid; exec hwtally watch --backend msr -I 100 -e instructions,cycles \
		-M "tiny=cycles / cycles / 5000,rate=instructions / cycles" --allow-missing'
	status=$?
	kill $!
	state >after
	echo "ended with $status"
	read -r _
END

start() {
	terminal kill-server 2>/dev/null || true
	wait_until terminal new-session -d -x 120 -y 30 "pmu-model $1 -- sh session"
	wait_until shows 'instructions: [0-9.]+[kM]? /s +counted'
}

test_case "each CPU has a row, with a bar and a history"
start sapphirerapids
wait_until shows '^cpu 5 .* (9\.[0-9]+|10\.[0-9]) +(█)+.* (▅|▆|▇|█)'
expect_eq "$(grep -c '^cpu ' screen)" 8

test_case "a small ratio is not shown as zero"
expect_match "$(cat screen)" '^cpu 5 .* 2e-04 '

test_case "sorting puts the busiest first"
press s sorted
expect_match "$(grep -m 1 '^cpu ' screen)" '^cpu 5 '

test_case "a pause freezes the screen"
press p PAUSED
cp screen paused
sleep 0.4
expect shows PAUSED
expect cmp screen paused
terminal send-keys p

test_case "keys choose the column and the breakdown"
press Left 'rate: '
press Right 'instructions: '
press v '^socket 1 core '
press v '^socket 1 +[0-9]'
# A screen can be caught half drawn.
two_sockets() { shows '^socket 1 +[0-9]' && [ "$(grep -c '^socket ' screen)" = 2 ]; }
wait_until two_sockets
expect_no_match "$(cat screen)" ' core [0-9]'
press f '^(note|warning|Nothing)'
press f '^socket 1 '

test_case "it follows the terminal's size"
press v '^cpu 7 '
terminal resize-window -x 40 -y 9
wait_until shows 'by cpu; a full bar'
expect_eq "$(tail -n 1 screen | cut -c 1-6)" 'q quit'
terminal resize-window -x 3 -y 2
terminal resize-window -x 120 -y 30
wait_until shows '^cpu 7 '

test_case "g changes between the table and the grid"
press g 'by cpu; a full bar'
press g '^cpu 7 '
expect_no_match "$(cat screen)" 'a full bar'

test_case "q gives back the terminal and the counters"
press q 'ended with 0'
expect cmp before after

test_case "so does a signal"
start zen4
kill -TERM "$(cat pid)"
wait_until shows 'ended with 143'
expect cmp before after
expect_eq "$(terminal display -p '#{alternate_on} #{cursor_flag}')" '0 1'

test_case "a process has a row, t shows its threads, and its end is that of watch"
if can_count -e task-clock:u; then
	mkfifo hold
	sleepers 2 pool <hold >started &
	pool=$!
	exec 3>hold
	wait_until grep -q ready started
	terminal new-session -d -s tasks -x 100 -y 20 \
		"hwtally watch -I 100 -e task-clock:u -p $pool; echo ended with \$?; read -r _" 3>&-
	wait_until shows "^sleepers $pool "
	press t "^sleepers $pool/$pool "
	expect_eq "$(grep -c "^pool $pool/" screen)" 2
	exec 3>&-
	wait_until shows 'ended with 0'
	expect_match "$(cat screen)" 'has ended'
else
	skip_case "$refusal"
fi

test_case "t shows the machine's processes, and v its CPUs again"
if can_count -a -e cpu-clock; then
	terminal new-session -d -s machine -x 100 -y 2000 'hwtally watch -I 100 -e cpu-clock'
	wait_until shows '^cpu [0-9]'
	press t '^hwtally [0-9]+ '
	press v '^cpu [0-9]'
	expect_no_match "$(cat screen)" '^hwtally [0-9]'
else
	skip_case "$refusal"
fi

test_case "256 CPUs fit a small terminal"
terminal new-session -d -s many -x 80 -y 24 'watch-board 256'
wait_until shows 'by cpu'
expect_eq "$(sed -n '4,22p' screen | grep -Eo '[0-9]+(▁|▂|▃|▄|▅|▆|▇|█|x)' | wc -l)" 256

test_case "without a terminal it says what to use"
run hwtally watch
expect_status 2
expect_match "$err" 'needs a terminal.*stat'
