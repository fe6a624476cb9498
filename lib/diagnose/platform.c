// SPDX-License-Identifier: MIT
/* A machine without a PMU: which platform withholds it, and where its switch is. */
#include <hwtally/doctor.h>
#include <hwtally/pmu.h>
#include <hwtally/util.h>

#include "diagnose/rules.h"

#define ASSET_TAG HWT_DMI_DIR "/chassis_asset_tag"
#define ESTIMATE "the option `--estimate` simulates instructions, branches and caches"
#define KVM_FIX                                                                                  \
	"on the host, start the guest with QEMU's `-cpu host` or `-cpu MODEL,pmu=on` (libvirt: " \
	"`<pmu state='on'/>` under `<features>`; Proxmox: the processor type `host`), and keep " \
	"kvm.enable_pmu on; Linux turns that "                                                   \
	"off on hybrid hosts"
#define PROXMOX_FIX                                                                                \
	"set the VM's processor type to `host` (`qm set VMID --cpu host`), then shut it down and " \
	"start it again; Linux offers guests no PMU on hybrid hosts"
#define AWS_FIX                                                                               \
	"choose a metal or whole-socket instance size; smaller sizes have some events on 6g " \
	"and from generation 7, and none on 5, 6i and 6a"

/* The first row that matches wins: clouds, which hide their hypervisor's switch, come first. */
static const struct {
	const char *hypervisor; /* or NULL for any */
	const char *file, *text;
	struct hwt_platform platform;
} platforms[] = {
	{ "QEMU TCG", .platform = { "QEMU's emulator",
				    "run the guest on real virtualization, with `-accel kvm -cpu "
				    "host`" } },
	{ NULL, HWT_DMI_DIR "/sys_vendor", "Amazon EC2", { "Amazon EC2", AWS_FIX } },
	{ NULL, HWT_DMI_DIR "/bios_version", "amazon", { "Amazon EC2", AWS_FIX } },
	{ NULL,
	  HWT_DMI_DIR "/product_name",
	  "Google Compute Engine",
	  { "Google Compute Engine",
	    "set the instance's performanceMonitoringUnit to ARCHITECTURAL, STANDARD or ENHANCED, "
	    "on a machine type that offers it; only ENHANCED has last-level cache events" } },
	{ NULL,
	  HWT_RELEASE_FILE,
	  "microsoft-standard",
	  { "WSL2",
	    "`hardwarePerformanceCounters` is on by default on x64, so unless .wslconfig turns it "
	    "off, this Windows host passes no counters on: update Windows and WSL (`wsl "
	    "--update`), or "
	    "boot Linux itself" } },
	{ NULL,
	  ASSET_TAG,
	  "7783-7084-3265-9085-8269-3286-77",
	  { "Azure", "Azure has no switch that we know of: try another VM size, or bare metal" } },
	{ NULL,
	  HWT_DMI_DIR "/product_name",
	  "VirtualBox",
	  { "VirtualBox", "VirtualBox has no virtual PMU: use KVM, VMware or Hyper-V" } },
	/* Only its UEFI firmware gives its name. With SeaBIOS it looks like any other KVM. */
	{ NULL, HWT_DMI_DIR "/bios_vendor", "Proxmox", { "Proxmox VE", PROXMOX_FIX } },
	{ "VirtualBox",
	  .platform = { "VirtualBox",
			"VirtualBox has no virtual PMU: use KVM, VMware or Hyper-V" } },
	{ "VMware", .platform = { "VMware", "power the VM off and set `vpmc.enable = \"TRUE\"` in "
					    "its .vmx file; counters that the host uses stay "
					    "unavailable" } },
	{ "Hyper-V", .platform = { "Hyper-V", "stop the VM and run `Set-VMProcessor NAME -Perfmon "
					      "@(\"pmu\")` on the host" } },
	{ "Xen", .platform = { "Xen", "boot the Xen hypervisor with the option `vpmu=on` "
				      "(host-wide)" } },
	{ "KVM", .platform = { "KVM", KVM_FIX } },
	{ "QEMU", .platform = { "QEMU", KVM_FIX } },
	{ "QEMU or KVM", .platform = { "QEMU or KVM", KVM_FIX } },
	{ .platform = { NULL, "turn on the virtual PMU in the hypervisor's settings, if it has "
			      "one" } },
};

static bool file_matches(struct hwt_host *host, const char *file, const char *text)
{
	bool found = hwt_host_file_has(host, file, text);

	/* A tag that is not a cloud's is the owner's, and often the machine's name. */
	if (!found && hwt_same(file, ASSET_TAG))
		hwt_host_withhold(host, file);
	return found;
}

bool hwt_find_platform(struct hwt_machine *machine, struct hwt_platform *platform)
{
	const char *hypervisor = hwt_machine_processor(machine)->hypervisor;
	struct hwt_host *host = hwt_machine_host(machine);

	for (size_t i = 0; hypervisor && i < HWT_ARRAY_SIZE(platforms); i++) {
		if (platforms[i].hypervisor && !hwt_same(platforms[i].hypervisor, hypervisor))
			continue;
		if (platforms[i].file && !file_matches(host, platforms[i].file, platforms[i].text))
			continue;
		*platform = platforms[i].platform;
		if (!platform->name)
			platform->name =
				hwt_same(hypervisor, "unknown") ? "the hypervisor" : hypervisor;
		return true;
	}
	return false;
}

/* What shows that nothing can be counted, or NULL. */
static const char *sign_of_no_pmu(struct hwt_machine *machine)
{
	const struct hwt_processor *processor = hwt_machine_processor(machine);
	enum hwt_pmu_state state = hwt_machine_pmu_state(machine);

	if (state == HWT_PMU_PRESENT)
		return NULL;
	if (state == HWT_PMU_NO_EVENTS)
		return "CPUID leaf 0xA lists counters, and marks every event as unavailable";
	if (processor->kind == HWT_VENDOR_ARM)
		return "no core PMU under " HWT_PMU_DIR;
	if (state == HWT_PMU_NO_DRIVER)
		return "CPUID lists counters, but there is no core PMU under " HWT_PMU_DIR;
	if (processor->kind == HWT_VENDOR_AMD)
		return "CPUID leaf 0x80000001 does not offer the core counters";
	return "CPUID leaf 0xA lists no counters";
}

static struct hwt_finding *no_pmu_in_guest(struct hwt_machine *machine,
					   const struct hwt_platform *platform,
					   struct hwt_findings *findings)
{
	const char *cause = hwt_no_pmu_cause(machine);
	struct hwt_finding *finding;

	if (hwt_same(cause, "emulated-cpu"))
		finding = hwt_findings_add(findings, HWT_ERROR, cause, NULL,
					   "this CPU is emulated by QEMU (TCG), and has no PMU");
	else
		finding = hwt_findings_add(findings, HWT_ERROR, cause, NULL,
					   "%s gives this virtual machine no PMU", platform->name);
	hwt_finding_set_fix(finding, "%s. Without a PMU, " ESTIMATE, platform->fix);
	return finding;
}

struct hwt_finding *hwt_rule_no_pmu(struct hwt_machine *machine, struct hwt_findings *findings)
{
	const struct hwt_processor *processor = hwt_machine_processor(machine);
	const char *sign = sign_of_no_pmu(machine), *signature = processor->hypervisor_signature;
	struct hwt_platform platform;
	struct hwt_finding *finding;

	if (!sign)
		return NULL;
	if (hwt_find_platform(machine, &platform))
		finding = no_pmu_in_guest(machine, &platform, findings);
	else if (processor->kind == HWT_VENDOR_ARM)
		finding = hwt_findings_add(
			findings, HWT_ERROR, "no-pmu",
			"use firmware whose device tree or ACPI tables describe the PMU and its "
			"interrupt, and a kernel with CONFIG_ARM_PMUV3. Without a PMU, " ESTIMATE,
			"the kernel found no PMU on this board");
	else
		finding = hwt_findings_add(
			findings, HWT_ERROR, "no-pmu",
			"`dmesg | grep -i 'performance events'` gives the kernel's reason; a newer "
			"kernel or a firmware setting may help. Without a PMU, " ESTIMATE,
			"the kernel drives no PMU on this machine");
	hwt_finding_set_evidence(finding, "%s%s%s", sign,
				 signature ? "; the hypervisor's signature is " : "",
				 signature ? signature : "");
	return finding;
}

int hwt_machine_check_pmu(struct hwt_machine *machine)
{
	struct hwt_findings findings = { 0 };

	if (!sign_of_no_pmu(machine))
		return 0;
	hwt_rule_no_pmu(machine, &findings);
	hwt_raise_findings(&findings);
	return -ENOENT;
}
