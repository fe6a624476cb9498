hwtally-watch(1)

# NAME

hwtally-watch - a live view of events and metrics by CPU, core or socket

# SYNOPSIS

*hwtally watch* [_options_]

# DESCRIPTION

Shows events per second, and metrics, for every CPU. The chosen column has a bar
and a short history in each row, all on one scale. Where the rows do not fit,
that column alone is shown as a grid, which holds 256 CPUs on 80 by 24.

*~* marks a scaled value and *!* a suspect one. A missing value is *-* with its
cause, and *x* in a history or a grid.

The terminal and the counters are given back on *q*, on a signal, and when the
terminal goes away.

# OPTIONS

*-I*, *--interval* _ms_
	The time between updates, from 10. The default is 1000.

*-e*, *-M*, *--metrics-file*, *--allow-missing*, *-a*, *-C*, *-G*, *--per*, *-A*, *--backend*, *--force*, *--catalog*
	As in *hwtally-stat*(1).

# KEYS

[[ Left, Right, Tab
:[ Choose the column
|  Up, Down, Page Up, Page Down, Home, End
:  Scroll
|  s
:  Sort by the column, or by place
|  v
:  By CPU, core or socket
|  g
:  Grid or table
|  f
:  Findings, with their fixes
|  p, Space
:  Pause the screen; counting goes on
|  q
:  Quit

# SEE ALSO

*hwtally*(1), *hwtally-stat*(1)
