/* SPDX-License-Identifier: MIT */
/*
 * Where Linux keeps its facts and devices. A snapshot stores each fact under its path, and may be
 * read on any system, so these names are the same everywhere and must not change.
 */
#ifndef HWT_OS_PATHS_H
#define HWT_OS_PATHS_H

#define HWT_ACPI_DIR "/sys/firmware/acpi/tables"
#define HWT_CPU_DIR "/sys/devices/system/cpu"
#define HWT_DMI_DIR "/sys/class/dmi/id"
#define HWT_MODULES_DIR "/sys/module"
#define HWT_MSR_CLASS_DIR "/sys/class/msr"
#define HWT_NODE_DIR "/sys/devices/system/node"
#define HWT_PMU_DIR "/sys/bus/event_source/devices"
#define HWT_PROCESSES_DIR "/proc"
#define HWT_TRACEPOINTS_DIR "/sys/kernel/tracing/events"
#define HWT_DEBUGFS_TRACEPOINTS_DIR "/sys/kernel/debug/tracing/events"

#define HWT_ALLOW_WRITES_FILE "/sys/module/msr/parameters/allow_writes"
#define HWT_BOARD_FILE "/sys/firmware/devicetree/base/compatible"
#define HWT_HYPERVISOR_FILE "/sys/hypervisor/type"
#define HWT_LOCKDOWN_FILE "/sys/kernel/security/lockdown"
#define HWT_LSM_FILE "/sys/kernel/security/lsm"
#define HWT_MLOCK_FILE "/proc/sys/kernel/perf_event_mlock_kb"
#define HWT_PARANOID_FILE "/proc/sys/kernel/perf_event_paranoid"
#define HWT_RELEASE_FILE "/proc/sys/kernel/osrelease"
#define HWT_SAMPLE_RATE_FILE "/proc/sys/kernel/perf_event_max_sample_rate"
#define HWT_SELINUX_FILE "/sys/fs/selinux/enforce"
#define HWT_USER_ACCESS_FILE "/proc/sys/kernel/perf_user_access"
#define HWT_WATCHDOG_FILE "/proc/sys/kernel/nmi_watchdog"

/* Windows has no such files, but answers to these names. All but the first are "on" or "off". */
#define HWT_WINDOWS_RELEASE "/sys/windows/release"
#define HWT_WINDOWS_ELEVATED "/sys/windows/elevated"
#define HWT_WINDOWS_TEST_SIGNING "/sys/windows/test-signing"
#define HWT_WINDOWS_VBS "/sys/windows/virtualization-based-security"

#define HWT_MODULE_DEVICE "/dev/hwtally"
#define HWT_MSR_DEVICE_PATH "/dev/cpu/%d/msr"
#define HWT_MSR_SAFE_ALLOWLIST "/dev/cpu/msr_allowlist"
#define HWT_MSR_SAFE_BATCH "/dev/cpu/msr_batch"

#endif
