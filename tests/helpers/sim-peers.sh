# shellcheck shell=sh disable=SC2034
# Real programs, and the same caches for the simulator and for Valgrind's own tools.

sim_caches='--l1i=32768,8,64 --l1d=49152,12,64 --llc=8388608,16,64'
valgrind_caches='--I1=32768,8,64 --D1=49152,12,64 --LL=8388608,16,64'
export PYTHONHASHSEED=0

# make_work TENTHS: writes the inputs, at so many tenths of their full size, and prints the commands.
make_work() {
	head -c $((150000 * $1)) "$(readlink -f /usr/bin/python3)" >large
	head -c $((40000 * $1)) large >small
	printf 'd = {}\nfor i in range(%d):\n    d[i %% 5000] = d.get(i %% 5000, 0) + i * i\n' $((60000 * $1)) >loop.py
	printf '%s\n' '/bin/gzip -c large' '/usr/bin/xz -6 -T1 -c small' '/usr/bin/python3 -S loop.py'
}
