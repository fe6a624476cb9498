# shellcheck shell=sh
# Faults for the PMU of a counting guest. tests/lab/README.md lists the settings.

# set_pmu SETTING...: takes effect at once on every CPU, and is undone when the script ends.
set_pmu() {
	[ "${pmu_changed:-}" ] || defer 'lab-pmu reset'
	pmu_changed=1
	lab-pmu "$@"
}
