hwtally-watch(1)

# NAME

hwtally-watch - a live view of events and metrics by CPU, process or cgroup

# SYNOPSIS

*hwtally watch* [_options_]

# DESCRIPTION

Shows a table that updates in the terminal, with a row for every CPU. With
*-p*, *-t* or several control groups, those have the rows instead. The
columns are events per second, and metrics (formulas over the counts). The
column that you choose has a bar and a short history in each row, all on one
scale. Where the rows do not fit, that column alone is shown as a grid, which
holds 256 CPUs on a terminal of 80 by 24 characters.

*~* marks a value that is scaled up, because its event took turns with others on the
counters. *!* marks a suspect value, which is probably wrong. A missing value is shown
as *-* with its cause, and as *x* in a history or a grid.

Control groups that appear get a row, and those that vanish lose theirs. So does a
task that has not run for five updates. When the processes of *-p* have ended,
*watch* ends too.

The terminal and the counters are restored when you press *q*, on a signal, and
when the terminal goes away.

# OPTIONS

*-I*, *--interval* _ms_
	The time between updates, at least 10 ms. The default is 1000.

*-e*, *-M*, *--metrics-file*, *--allow-missing*, *-p*, *--children*, *-t*, *-a*, *-C*, *-G*, *--unit*, *--per*, *-A*, *--backend*, *--force*, *--catalog*
	As in *hwtally-stat*(1).

# KEYS

[[ Left, Right, Tab
:[ Choose the column
|  Up, Down, Page Up, Page Down, Home, End
:  Scroll
|  s
:  Sort by the column, or by the rows' numbers and names
|  v
:  Show a row for each CPU, core or socket
|  t
:  Show a row for each process, thread or control group
|  g
:  Switch between the grid and the table
|  f
:  Show errors and warnings, with their fixes
|  p, Space
:  Pause the screen; counting goes on
|  q
:  Quit

# SEE ALSO

*hwtally*(1), *hwtally-stat*(1)
