// SPDX-License-Identifier: MIT
/* The device through which a test loads hwtally.sys and changes the system around it. */
#include <limits.h>
#include <ntifs.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

DRIVER_INITIALIZE DriverEntry;

static char events[EVENTS_SIZE];
static DRIVER_OBJECT guest;
static PDRIVER_DISPATCH guest_create, guest_close, guest_control;
static int open_files;
static int lowest_priority = INT_MAX;

void event(const char *format, ...)
{
	size_t used = strlen(events);
	va_list arguments;

	if (used > sizeof(events) - 256)
		return;
	va_start(arguments, format);
	_vsnprintf(events + used, 254, format, arguments);
	va_end(arguments);
	strcat(events, "\n");
}

void rule(bool kept, const char *what)
{
	if (!kept && !strstr(events, what))
		event("violation of: %s", what);
}

static NTSTATUS NTAPI count_create(DEVICE_OBJECT *device, IRP *irp)
{
	NTSTATUS status = guest_create(device, irp);

	open_files += NT_SUCCESS(status);
	return status;
}

/* While Wine serves a request, this call names the thread that made it. */
static NTSTATUS NTAPI note_priority(DEVICE_OBJECT *device, IRP *irp)
{
	int priority = priority_of_thread(HandleToULong(PsGetCurrentThreadId()));

	lowest_priority = min(lowest_priority, priority);
	return guest_control(device, irp);
}

/* Windows sends a cleanup before each close, and Wine sends none. */
static NTSTATUS NTAPI clean_up_and_close(DEVICE_OBJECT *device, IRP *irp)
{
	IO_STACK_LOCATION stack = *IoGetCurrentIrpStackLocation(irp);
	IRP cleanup = { .Tail.Overlay.CurrentStackLocation = &stack };

	stack.MajorFunction = IRP_MJ_CLEANUP;
	kernel.ignored_irp = &cleanup;
	guest.MajorFunction[IRP_MJ_CLEANUP](device, &cleanup);
	kernel.ignored_irp = NULL;
	if (stack.FileObject->FsContext && --open_files == 0)
		rule(!kernel.counters_granted, "the last cleanup returns the counters to the HAL");
	return guest_close(device, irp);
}

static void finish_unloading(void)
{
	rule(!kernel.allocations, "all memory is freed");
	rule(!kernel.counters_granted, "the counters are returned to the HAL");
	rule(!kernel.on_power, "the power callback is removed");
	rule(!guest.DeviceObject, "the device is deleted");
	unload_image();
}

static void load(const char *path)
{
	PDRIVER_INITIALIZE entry = load_image(path);
	UNICODE_STRING key = {};
	NTSTATUS status;

	guest = (DRIVER_OBJECT){ .Type = IO_TYPE_DRIVER, .Size = sizeof(guest) };
	status = entry ? entry(&guest, &key) : STATUS_INVALID_IMAGE_FORMAT;
	if (!NT_SUCCESS(status)) {
		event("not loaded: %#lx", status);
		finish_unloading();
		return;
	}
	guest_create = guest.MajorFunction[IRP_MJ_CREATE];
	guest.MajorFunction[IRP_MJ_CREATE] = count_create;
	guest_close = guest.MajorFunction[IRP_MJ_CLOSE];
	guest.MajorFunction[IRP_MJ_CLOSE] = clean_up_and_close;
	guest_control = guest.MajorFunction[IRP_MJ_DEVICE_CONTROL];
	guest.MajorFunction[IRP_MJ_DEVICE_CONTROL] = note_priority;
	event("loaded");
}

static void unload(void)
{
	if (open_files) {
		event("not unloaded: %d files are open", open_files);
		return;
	}
	guest.DriverUnload(&guest);
	finish_unloading();
}

static void announce_sleep(bool awake, int level)
{
	processor.level = level;
	kernel.on_power(NULL, (void *)PO_CB_SYSTEM_STATE_LOCK, (void *)(ULONG_PTR)awake);
	rule(processor.level == level, "a callback returns at the level of its call");
	processor.level = PASSIVE_LEVEL;
}

static void run_command(const char *command)
{
	const char *operand = strchr(command, ' ') ? strchr(command, ' ') + 1 : "";

	if (strncmp(command, "load ", 5) == 0)
		load(operand);
	else if (strcmp(command, "unload") == 0)
		unload();
	else if (strncmp(command, "sleep", 5) == 0 || strncmp(command, "wake", 4) == 0)
		announce_sleep(*command == 'w', atoi(operand));
	else if (strcmp(command, "unplug") == 0)
		kernel.on_power(NULL, (void *)PO_CB_AC_STATUS, NULL);
	else if (strncmp(command, "cpus ", 5) == 0)
		kernel.cpu_count = atoi(operand);
	else if (strncmp(command, "taken ", 6) == 0)
		kernel.counters_taken = atoi(operand);
	else if (strncmp(command, "fail-allocation ", 16) == 0)
		kernel.failing_allocation = atoi(operand);
	else if (strcmp(command, "state") == 0)
		event("files=%d granted=%d", open_files, kernel.counters_granted);
	else if (strcmp(command, "priority") == 0)
		event("%d", lowest_priority);
	else
		event("unknown command: %s", command);
}

static NTSTATUS NTAPI dispatch(DEVICE_OBJECT *device, IRP *irp)
{
	irp->IoStatus = (IO_STATUS_BLOCK){};
	if (IoGetCurrentIrpStackLocation(irp)->MajorFunction == IRP_MJ_DEVICE_CONTROL) {
		run_command(irp->AssociatedIrp.SystemBuffer);
		irp->IoStatus.Information = strlen(strcpy(irp->AssociatedIrp.SystemBuffer, events));
		events[0] = '\0';
	}
	IoCompleteRequest(irp, IO_NO_INCREMENT);
	return STATUS_SUCCESS;
}

NTSTATUS NTAPI DriverEntry(DRIVER_OBJECT *driver, UNICODE_STRING *registry_path)
{
	UNICODE_STRING name = RTL_CONSTANT_STRING(L"\\Device\\host");
	UNICODE_STRING link = RTL_CONSTANT_STRING(L"\\DosDevices\\host");
	DEVICE_OBJECT *device;
	NTSTATUS status;

	/* A driver that uses kernel32.dll is also called as DllMain(), with a reason from 0 to 3.
	 */
	if ((ULONG_PTR)registry_path <= 3)
		return TRUE;
	status = IoCreateDevice(driver, 0, &name, FILE_DEVICE_UNKNOWN, 0, FALSE, &device);
	kernel.cpu_count = start_processors();
	driver->MajorFunction[IRP_MJ_CREATE] = dispatch;
	driver->MajorFunction[IRP_MJ_CLOSE] = dispatch;
	driver->MajorFunction[IRP_MJ_DEVICE_CONTROL] = dispatch;
	return NT_SUCCESS(status) ? IoCreateSymbolicLink(&link, &name) : status;
}
