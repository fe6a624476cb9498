// SPDX-License-Identifier: MIT
/* The kernel's functions that Wine lacks or that a test watches, with the rules for calling them.
 */
#include <ntifs.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

/* Groups are this small so that each modelled machine has several. */
#define GROUP_SIZE 3

/* windows.h cannot be included beside the kernel's headers. */
int WINAPI ConvertSecurityDescriptorToStringSecurityDescriptorA(void *descriptor, ULONG revision,
								ULONG parts, char **text,
								ULONG *length);

struct kernel kernel;

static ULONG count_processors(USHORT group)
{
	rule(group == ALL_PROCESSOR_GROUPS, "the CPUs of all groups are counted");
	return (ULONG)kernel.cpu_count;
}

static NTSTATUS number_from_index(ULONG index, PROCESSOR_NUMBER *number)
{
	rule(index < (ULONG)kernel.cpu_count, "only a CPU that exists is looked up");
	*number = (PROCESSOR_NUMBER){ index / GROUP_SIZE, index % GROUP_SIZE };
	return STATUS_SUCCESS;
}

static ULONG current_processor(PROCESSOR_NUMBER *number)
{
	rule(processor.pinned >= 0, "a thread that asks for its CPU is pinned");
	return (ULONG)max(processor.pinned, 0);
}

static void set_affinity(GROUP_AFFINITY *affinity, GROUP_AFFINITY *before)
{
	rule(processor.level == PASSIVE_LEVEL && processor.pinned < 0, "a thread is free to move");
	rule(__builtin_popcountll(affinity->Mask) == 1 && affinity->Mask < 1 << GROUP_SIZE &&
		     !(affinity->Reserved[0] | affinity->Reserved[1] | affinity->Reserved[2]),
	     "an affinity names one CPU");
	processor.pinned = affinity->Group * GROUP_SIZE + __builtin_ctzll(affinity->Mask);
	*before = (GROUP_AFFINITY){};
}

static void revert_affinity(GROUP_AFFINITY *before)
{
	rule(processor.level == PASSIVE_LEVEL, "the IRQL is lowered before a thread moves back");
	processor.pinned = -1;
}

static NTSTATUS wait_for(void *object, KWAIT_REASON reason, KPROCESSOR_MODE mode, BOOLEAN alertable,
			 LARGE_INTEGER *timeout)
{
	rule(processor.level < DISPATCH_LEVEL, "a thread waits only below DISPATCH_LEVEL");
	return KeWaitForSingleObject(object, reason, mode, alertable, timeout);
}

static NTSTATUS allocate_counters(GROUP_AFFINITY *groups, ULONG count, void *list, HANDLE *grant)
{
	rule(processor.level == PASSIVE_LEVEL, "the HAL is called at PASSIVE_LEVEL");
	*grant = NULL;
	if (kernel.counters_taken || kernel.counters_granted)
		return STATUS_INSUFFICIENT_RESOURCES;
	kernel.counters_granted = true;
	*grant = &kernel;
	return STATUS_SUCCESS;
}

static NTSTATUS free_counters(HANDLE grant)
{
	rule(processor.level == PASSIVE_LEVEL, "the HAL is called at PASSIVE_LEVEL");
	rule(kernel.counters_granted && grant == &kernel, "only a grant is returned to the HAL");
	kernel.counters_granted = false;
	return STATUS_SUCCESS;
}

/* The memory is dirty, as the pool's is. Its size stands before it, and a mark after it. */
static void *allocate(POOL_TYPE type, SIZE_T size, ULONG tag)
{
	SIZE_T *block;

	rule(type == NonPagedPoolNx && size, "memory is resident, not executable and not empty");
	if (kernel.failing_allocation && --kernel.failing_allocation == 0)
		return NULL;
	block = memset(malloc(size + 3 * sizeof(*block)), 0xa5, size + 3 * sizeof(*block));
	block[0] = size;
	kernel.allocations++;
	return block + 2;
}

static void release(void *memory, ULONG tag)
{
	SIZE_T *block = (SIZE_T *)memory - 2;

	rule(memcmp((char *)memory + block[0], &block[1], sizeof(*block)) == 0,
	     "nothing is written past the end of an allocation");
	free(memset(block, 0x5a, block[0] + 2 * sizeof(*block)));
	kernel.allocations--;
}

static NTSTATUS open_callback(void **object, OBJECT_ATTRIBUTES *attributes, BOOLEAN create,
			      BOOLEAN several)
{
	*object = &kernel;
	return wcscmp(attributes->ObjectName->Buffer, L"\\Callback\\PowerState") == 0 ?
		       STATUS_SUCCESS :
		       STATUS_OBJECT_NAME_NOT_FOUND;
}

static void *register_callback(void *object, PCALLBACK_FUNCTION function, void *context)
{
	kernel.on_power = function;
	return &kernel;
}

static void unregister_callback(void *registration)
{
	kernel.on_power = NULL;
}

static NTSTATUS open_object(DEVICE_OBJECT *device, ULONG attributes, void *state,
			    ACCESS_MASK access, void *type, KPROCESSOR_MODE mode, HANDLE *handle)
{
	rule(attributes & OBJ_KERNEL_HANDLE, "a handle is the kernel's own");
	*handle = device;
	return STATUS_SUCCESS;
}

/* Wine enforces no access list on a device, so a test can only see which one was set. */
static NTSTATUS set_security(HANDLE device, SECURITY_INFORMATION parts, void *descriptor)
{
	char *text = "?";

	ConvertSecurityDescriptorToStringSecurityDescriptorA(descriptor, 1, parts, &text, NULL);
	event("access %s", text);
	return STATUS_SUCCESS;
}

static NTSTATUS create_device(DRIVER_OBJECT *driver, ULONG extension, UNICODE_STRING *name,
			      ULONG type, ULONG traits, BOOLEAN exclusive, DEVICE_OBJECT **device)
{
	rule(traits & FILE_DEVICE_SECURE_OPEN, "the access list covers names below the device");
	return IoCreateDevice(driver, extension, name, type, traits, exclusive, device);
}

static NTSTATUS forget(void *object)
{
	return STATUS_SUCCESS;
}

static void complete_request(IRP *irp, CCHAR boost)
{
	rule(processor.level == PASSIVE_LEVEL && processor.pinned < 0,
	     "a thread goes back as it came");
	if (irp != kernel.ignored_irp)
		IofCompleteRequest(irp, boost);
}

void *find_import(const char *name)
{
	static const struct {
		const char *name;
		void *function;
	} imports[] = {
		{ "ExAllocatePoolWithTag", allocate },
		{ "ExCreateCallback", open_callback },
		{ "ExFreePoolWithTag", release },
		{ "ExRegisterCallback", register_callback },
		{ "ExUnregisterCallback", unregister_callback },
		{ "HalAllocateHardwareCounters", allocate_counters },
		{ "HalFreeHardwareCounters", free_counters },
		{ "IoCreateDevice", create_device },
		{ "IofCompleteRequest", complete_request },
		{ "KeGetCurrentProcessorNumberEx", current_processor },
		{ "KeGetProcessorNumberFromIndex", number_from_index },
		{ "KeQueryActiveProcessorCountEx", count_processors },
		{ "KeRevertToUserGroupAffinityThread", revert_affinity },
		{ "KeSetSystemGroupAffinityThread", set_affinity },
		{ "KeWaitForSingleObject", wait_for },
		{ "ObOpenObjectByPointer", open_object },
		{ "ObfDereferenceObject", forget },
		{ "ZwClose", forget },
		{ "ZwSetSecurityObject", set_security },
	};

	for (size_t i = 0; i < ARRAY_SIZE(imports); i++)
		if (strcmp(name, imports[i].name) == 0)
			return imports[i].function;
	return NULL;
}
