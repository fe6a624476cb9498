// SPDX-License-Identifier: MIT
/* Which processor this is, and which hypervisor runs it. */

#include <hwtally/util.h>

#include "machine/parts.h"

#define HYPERVISOR_LEAF 0x40000000

static const struct {
	const char *signature, *name;
} signatures[] = {
	{ "KVMKVMKVM", "KVM" },		{ "Linux KVM Hv", "KVM" },
	{ "VMwareVMware", "VMware" },	{ "Microsoft Hv", "Hyper-V" },
	{ "XenVMMXenVMM", "Xen" },	{ "ACRNACRNACRN", "ACRN" },
	{ "TCGTCGTCGTCG", "QEMU TCG" }, { "VBoxVBoxVBox", "VirtualBox" },
	{ "bhyve bhyve ", "bhyve" },
};

/* arm64 has no CPUID, so a hypervisor is recognised by the firmware's description of the board. */
static const struct {
	const char *file, *text, *name;
} boards[] = {
	{ HWT_HYPERVISOR_FILE, "xen", "Xen" },
	{ HWT_DMI_DIR "/product_name", ".metal", NULL },
	{ HWT_DMI_DIR "/product_name", "KVM", "KVM" },
	{ HWT_DMI_DIR "/product_name", "Google Compute Engine", "KVM" },
	{ HWT_DMI_DIR "/product_name", "VirtualBox", "VirtualBox" },
	{ HWT_DMI_DIR "/sys_vendor", "Amazon EC2", "KVM" },
	{ HWT_DMI_DIR "/sys_vendor", "QEMU", "QEMU" },
	{ HWT_DMI_DIR "/sys_vendor", "VMware", "VMware" },
	{ HWT_DMI_DIR "/sys_vendor", "Parallels", "Parallels" },
	{ HWT_DMI_DIR "/product_name", "Apple Virtualization", "Apple Virtualization" },
	{ HWT_DMI_DIR "/product_name", "Virtual Machine", "Hyper-V" },
	{ HWT_BOARD_FILE, "linux,dummy-virt", "QEMU or KVM" },
};

/* The text may come from someone else's dump, so unprintable characters are replaced. */
static void copy_text(char *text, const void *registers, size_t length)
{
	memcpy(text, registers, length);
	text[length] = '\0';
	for (; *text; text++)
		if (*text < ' ' || *text > '~')
			*text = '?';
}

/* Gives the name of a known hypervisor, or NULL. */
static const char *read_signature(struct hwt_machine *machine, uint32_t leaf, char signature[13])
{
	struct hwt_cpuid id = { 0 };

	hwt_host_cpuid(machine->host, -1, leaf, 0, &id);
	copy_text(signature, (uint32_t[]){ id.ebx, id.ecx, id.edx }, 12);
	for (size_t i = 0; i < HWT_ARRAY_SIZE(signatures); i++)
		if (strcmp(signature, signatures[i].signature) == 0)
			return signatures[i].name;
	return NULL;
}

static void find_x86_hypervisor(struct hwt_machine *machine)
{
	const char *name = read_signature(machine, HYPERVISOR_LEAF, machine->signature), *behind;
	char signature[sizeof(machine->signature)];

	/* KVM and Xen may pose as Hyper-V for Windows, and name themselves in a later leaf. */
	if (hwt_same(name, "Hyper-V") &&
	    (behind = read_signature(machine, HYPERVISOR_LEAF + 0x100, signature))) {
		name = behind;
		memcpy(machine->signature, signature, sizeof(signature));
	}
	if (machine->signature[0])
		machine->processor.hypervisor_signature = machine->signature;
	machine->processor.hypervisor = name ? name : "unknown";
}

static const char *find_arm_hypervisor(struct hwt_machine *machine)
{
	for (size_t i = 0; i < HWT_ARRAY_SIZE(boards); i++)
		if (hwt_host_file_has(machine->host, boards[i].file, boards[i].text))
			return boards[i].name;
	return NULL;
}

static uint64_t find_tsc_hz(struct hwt_machine *machine)
{
	struct hwt_cpuid ratio = hwt_machine_cpuid(machine, -1, 0x15, 0);
	const char *at = strchr(machine->name, '@');
	double gigahertz;
	char *unit;

	if (ratio.eax && ratio.ebx && ratio.ecx)
		return (uint64_t)ratio.ecx * ratio.ebx / ratio.eax;
	if (!at)
		return 0;
	/* If the leaf gives no frequency, the TSC runs at the speed in the processor's name. */
	gigahertz = hwt_strtod(at + 1, &unit);
	if (strcmp(unit, "GHz") != 0 || !(gigahertz > 0 && gigahertz < 100))
		return 0;
	return (uint64_t)(gigahertz * 1e9 + 0.5);
}

enum hwt_vendor hwt_vendor_named(const char *name)
{
	if (hwt_same(name, "GenuineIntel"))
		return HWT_VENDOR_INTEL;
	if (hwt_same(name, "AuthenticAMD") || hwt_same(name, "HygonGenuine"))
		return HWT_VENDOR_AMD;
	return hwt_same(name, "ARM") ? HWT_VENDOR_ARM : HWT_VENDOR_OTHER;
}

static void identify_x86(struct hwt_machine *machine, const struct hwt_cpuid *id)
{
	struct hwt_cpuid version = hwt_machine_cpuid(machine, -1, 1, 0), brand[3];
	struct hwt_processor *processor = &machine->processor;

	copy_text(machine->vendor, (uint32_t[]){ id->ebx, id->edx, id->ecx }, 12);
	processor->vendor = machine->vendor;
	processor->kind = hwt_vendor_named(machine->vendor);

	processor->stepping = hwt_bits(version.eax, 3, 0);
	processor->model = hwt_bits(version.eax, 7, 4);
	processor->family = hwt_bits(version.eax, 11, 8);
	if (processor->family == 0xf)
		processor->family += hwt_bits(version.eax, 27, 20);
	if (processor->family >= 6)
		processor->model |= hwt_bits(version.eax, 19, 16) << 4;

	for (uint32_t i = 0; i < HWT_ARRAY_SIZE(brand); i++)
		brand[i] = hwt_machine_cpuid(machine, -1, 0x80000002 + i, 0);
	copy_text(machine->name, brand, sizeof(brand));
	processor->name = hwt_trim(machine->name);
	if (processor->kind == HWT_VENDOR_INTEL)
		processor->tsc_hz = find_tsc_hz(machine);
	if (hwt_bit(version.ecx, 31))
		find_x86_hypervisor(machine);
}

uint32_t hwt_arm_id(struct hwt_machine *machine, int cpu)
{
	int64_t id = 0;

	hwt_host_read_number(machine->host, &id, HWT_CPU_DIR "/cpu%d/regs/identification/midr_el1",
			     cpu);
	return (uint32_t)id;
}

static void identify_arm(struct hwt_machine *machine)
{
	uint32_t id = hwt_arm_id(machine, hwt_cpuset_next(hwt_machine_online(machine), -1));

	machine->processor = (struct hwt_processor){
		.kind = HWT_VENDOR_ARM,
		.vendor = "ARM",
		.name = "",
		.family = hwt_bits(id, 31, 24),
		.model = hwt_bits(id, 15, 4),
		.stepping = hwt_bits(id, 3, 0),
		.hypervisor = find_arm_hypervisor(machine),
	};
}

const struct hwt_processor *hwt_machine_processor(struct hwt_machine *machine)
{
	struct hwt_processor *processor = &machine->processor;
	const struct hwt_model *model;
	struct hwt_cpuid id;

	if (processor->vendor)
		return processor;
	if (hwt_host_cpuid(machine->host, -1, 0, 0, &id) == 0)
		identify_x86(machine, &id);
	else
		identify_arm(machine);
	model = hwt_find_model(processor->kind, processor->family, processor->model);
	if (model)
		processor->codename = model->codename;
	if (!*processor->name)
		processor->name = model ? model->codename : "unknown processor";
	return processor;
}
