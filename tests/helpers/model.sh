# shellcheck shell=sh
# For scripts that use the model of the PMU (tests/model/README.md). Skips where it cannot run.

[ "$(uname -m)" = x86_64 ] || skip "only a build for x86-64 reads the modelled CPUID"
need pmu-model
if ! model_refusal=$(pmu-model core2 -- true 2>&1); then
	case $model_refusal in
	*"cannot run here"*) skip "$model_refusal" ;;
	*) echo "$model_refusal" >&2 && exit 1 ;;
	esac
fi

# on_model MACHINE [OPTION...] <SCRIPT: runs a script on one machine, as "run" does a command.
on_model() {
	run pmu-model "$@" -- sh -euc "$(cat)"
}
