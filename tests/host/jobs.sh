#!/bin/sh
# stat under the launchers of parallel jobs.
# packages: libopenmpi-dev openmpi-bin
# seconds: 10
. "$TESTS/lib.sh"
. "$TESTS/helpers/software.sh"

test_case "-o expands the host, the rank and the PID, for each launcher"
for names in OMPI_COMM_WORLD_RANK:OMPI_COMM_WORLD_SIZE PMI_RANK:PMI_SIZE SLURM_PROCID:SLURM_NTASKS; do
	env "${names%:*}=5" "${names#*:}=8" \
		hwtally stat --format json -e page-faults:u -o 'out.%h.%r.%p.%%.%x' -- true &
	wait $!
	expect_json "$(cat "out.$(uname -n).5.$!.%.%x")" ".job == {host: \"$(uname -n)\", rank: 5, ranks: 8}"
done

test_case "a rank that cannot be known is refused"
run hwtally stat -e page-faults:u -o 'out.%r' -- true
expect_status 125
expect_match "$err" 'asks for the rank'

test_case "in a real Open MPI job, the rank with twice the work is named"
need mpirun
launch() {
	run env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
		mpirun -n 4 --oversubscribe --mca oob_tcp_if_include lo --mca plm isolated \
		--mca btl self,vader hwtally stat --format json "$@"
	expect_status 0
}
launch -e page-faults:u -o 'job.%r' -- mpi-work 2
expect_eq "$out" '4 ranks touched 100000 pages'
run hwtally report --format json job.*
expect_json "$out" '.job.merged == 4 and (.counts[0] | .outliers == [2] and .max / .median > 1.7)'
expect_json "$out" 'any(.findings[]; .cause == "rank-outlier" and (.message | test("rank 2 ")))'

test_case "ranks on one node count the whole machine once"
need_whole_machine
launch -a -e cpu-clock -o 'all.%r' -- true
run hwtally report --format json all.*
expect_json "$out" ".counts | map(.value) == [$(jq '.counts[0].value' all.0)]"
expect_json "$out" '.job.merged == 4 and all(.findings[]; .cause != "rank-absent")'
