// SPDX-License-Identifier: MIT
/* \Device\hwtally: who may open it, how a request comes in, and when the registers are restored. */
#include <ntifs.h>

#include "clients.h"

_Static_assert(HWTALLY_DRIVER_RUN == CTL_CODE(HWTALLY_DRIVER_TYPE, 0x800, METHOD_BUFFERED,
					      FILE_READ_ACCESS | FILE_WRITE_ACCESS),
	       "Windows copies the buffer, and checks the handle's rights");

DRIVER_INITIALIZE DriverEntry;

static UNICODE_STRING device_name = RTL_CONSTANT_STRING(L"\\Device\\hwtally");
static UNICODE_STRING link_name = RTL_CONSTANT_STRING(L"\\DosDevices\\hwtally");
static UNICODE_STRING power_name = RTL_CONSTANT_STRING(L"\\Callback\\PowerState");

static DEVICE_OBJECT *device;
static void *power_watch;

static NTSTATUS complete(IRP *irp, NTSTATUS status, ULONG size)
{
	irp->IoStatus.Status = status;
	irp->IoStatus.Information = NT_SUCCESS(status) ? size : 0;
	IoCompleteRequest(irp, IO_NO_INCREMENT);
	return status;
}

static NTSTATUS run_batch(struct client *client, struct hwtally_driver_batch *batch, ULONG size)
{
	if (size < sizeof(*batch))
		return STATUS_INVALID_BUFFER_SIZE;
	if (batch->version != HWTALLY_ABI_VERSION)
		batch->result = -EPROTONOSUPPORT;
	else if (batch->reserved)
		batch->result = -EINVAL;
	else if (batch->count > HWTALLY_BATCH_MAX)
		batch->result = -E2BIG;
	else if (size != sizeof(*batch) + batch->count * sizeof(*batch->ops))
		return STATUS_INVALID_BUFFER_SIZE;
	else
		batch->result = client_run(client, batch->ops, batch->count);
	return STATUS_SUCCESS;
}

static NTSTATUS run_cpuid(struct hwtally_driver_cpuid *request, ULONG size)
{
	if (size != sizeof(*request))
		return STATUS_INVALID_BUFFER_SIZE;
	request->result = client_cpuid(request);
	return STATUS_SUCCESS;
}

static NTSTATUS NTAPI on_control(DEVICE_OBJECT *unused, IRP *irp)
{
	IO_STACK_LOCATION *stack = IoGetCurrentIrpStackLocation(irp);
	ULONG code = stack->Parameters.DeviceIoControl.IoControlCode;
	ULONG size = stack->Parameters.DeviceIoControl.InputBufferLength;
	void *buffer = irp->AssociatedIrp.SystemBuffer;

	if (code != HWTALLY_DRIVER_RUN && code != HWTALLY_DRIVER_CPUID)
		return complete(irp, STATUS_INVALID_DEVICE_REQUEST, 0);
	/* So the results have room, and each byte that goes back is the caller's or a result. */
	if (size != stack->Parameters.DeviceIoControl.OutputBufferLength)
		return complete(irp, STATUS_INVALID_BUFFER_SIZE, 0);
	if (code == HWTALLY_DRIVER_CPUID)
		return complete(irp, run_cpuid(buffer, size), size);
	return complete(irp, run_batch(stack->FileObject->FsContext, buffer, size), size);
}

static NTSTATUS NTAPI on_create(DEVICE_OBJECT *unused, IRP *irp)
{
	FILE_OBJECT *file = IoGetCurrentIrpStackLocation(irp)->FileObject;

	if (file->FileName.Length || file->RelatedFileObject)
		return complete(irp, STATUS_OBJECT_NAME_NOT_FOUND, 0);
	file->FsContext = pool_allocate(1, sizeof(struct client));
	return complete(irp, file->FsContext ? STATUS_SUCCESS : STATUS_INSUFFICIENT_RESOURCES, 0);
}

/*
 * The cleanup comes when the last handle closes, however its process ends. Another thread's request
 * may still be on its way then, so the close, which comes after all requests, restores once more.
 */
static NTSTATUS NTAPI on_cleanup_or_close(DEVICE_OBJECT *unused, IRP *irp)
{
	IO_STACK_LOCATION *stack = IoGetCurrentIrpStackLocation(irp);
	struct client *client = stack->FileObject->FsContext;

	if (client)
		client_release(client);
	if (stack->MajorFunction == IRP_MJ_CLOSE)
		pool_free(client);
	return complete(irp, STATUS_SUCCESS, 0);
}

/*
 * Sleep and hibernation reset the counters, so their owners must hear of it. Programs still run
 * after the notice that comes before, so the one that comes on waking releases too.
 * Windows may call this at any level up to DISPATCH_LEVEL.
 */
static void NTAPI on_power_change(void *unused, void *what, void *awake)
{
	if (what == (void *)PO_CB_SYSTEM_STATE_LOCK)
		clients_notice_sleep();
}

static NTSTATUS watch_power(void)
{
	OBJECT_ATTRIBUTES attributes;
	PCALLBACK_OBJECT callback;
	NTSTATUS status;

	InitializeObjectAttributes(&attributes, &power_name, OBJ_CASE_INSENSITIVE, NULL, NULL);
	status = ExCreateCallback(&callback, &attributes, FALSE, TRUE);
	if (!NT_SUCCESS(status))
		return status;
	power_watch = ExRegisterCallback(callback, on_power_change, NULL);
	ObDereferenceObject(callback);
	return power_watch ? STATUS_SUCCESS : STATUS_INSUFFICIENT_RESOURCES;
}

static NTSTATUS set_access_list(ACL *list)
{
	SECURITY_DESCRIPTOR descriptor;
	HANDLE handle;
	NTSTATUS status = RtlCreateSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION);

	if (NT_SUCCESS(status))
		status = RtlSetDaclSecurityDescriptor(&descriptor, TRUE, list, FALSE);
	if (NT_SUCCESS(status))
		status = ObOpenObjectByPointer(device, OBJ_KERNEL_HANDLE, NULL, WRITE_DAC, NULL,
					       KernelMode, &handle);
	if (!NT_SUCCESS(status))
		return status;
	status = ZwSetSecurityObject(handle, DACL_SECURITY_INFORMATION, &descriptor);
	ZwClose(handle);
	return status;
}

/* Nobody can open the device until DriverEntry() returns, so its default rights never apply. */
static NTSTATUS admit_only_administrators(void)
{
	static SID system = {
		SID_REVISION, 1, { SECURITY_NT_AUTHORITY }, { SECURITY_LOCAL_SYSTEM_RID }
	};
	static struct {
		SID sid;
		ULONG second_part;
	} administrators = {
		{ SID_REVISION, 2, { SECURITY_NT_AUTHORITY }, { SECURITY_BUILTIN_DOMAIN_RID } },
		DOMAIN_ALIAS_RID_ADMINS,
	};
	union {
		ACL list;
		ULONG room[32];
	} access;
	NTSTATUS status = RtlCreateAcl(&access.list, sizeof(access), ACL_REVISION);

	if (NT_SUCCESS(status))
		status = RtlAddAccessAllowedAce(&access.list, ACL_REVISION, FILE_ALL_ACCESS,
						&system);
	if (NT_SUCCESS(status))
		status = RtlAddAccessAllowedAce(&access.list, ACL_REVISION, FILE_ALL_ACCESS,
						&administrators);
	return NT_SUCCESS(status) ? set_access_list(&access.list) : status;
}

/* Undoes as much of DriverEntry() as was done, apart from its last step. */
static void stop(void)
{
	if (power_watch)
		ExUnregisterCallback(power_watch);
	if (device)
		IoDeleteDevice(device);
	clients_stop();
}

/* Windows unloads a driver only once its last handle has closed. */
static void NTAPI on_unload(DRIVER_OBJECT *driver)
{
	IoDeleteSymbolicLink(&link_name);
	stop();
}

NTSTATUS NTAPI DriverEntry(DRIVER_OBJECT *driver, UNICODE_STRING *registry_path)
{
	NTSTATUS status = clients_start() ? STATUS_INSUFFICIENT_RESOURCES : watch_power();

	driver->MajorFunction[IRP_MJ_CREATE] = on_create;
	driver->MajorFunction[IRP_MJ_DEVICE_CONTROL] = on_control;
	driver->MajorFunction[IRP_MJ_CLEANUP] = on_cleanup_or_close;
	driver->MajorFunction[IRP_MJ_CLOSE] = on_cleanup_or_close;
	driver->DriverUnload = on_unload;
	if (NT_SUCCESS(status))
		status = IoCreateDevice(driver, 0, &device_name, HWTALLY_DRIVER_TYPE,
					FILE_DEVICE_SECURE_OPEN, FALSE, &device);
	if (NT_SUCCESS(status))
		status = admit_only_administrators();
	if (NT_SUCCESS(status))
		status = IoCreateSymbolicLink(&link_name, &device_name);
	if (!NT_SUCCESS(status))
		stop();
	return status;
}
