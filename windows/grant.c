// SPDX-License-Identifier: MIT
/*
 * The HAL's grant of the counters, for which Windows' own profiling and other drivers also ask.
 * We ask for the whole PMU, which is all that the HAL gives out before Windows 10 1903.
 */
#include <ntifs.h>

#include <platform.h>

static HANDLE grant;
static bool granted;

int grant_take(void)
{
	NTSTATUS status =
		granted ? STATUS_SUCCESS : HalAllocateHardwareCounters(NULL, 0, NULL, &grant);

	granted = NT_SUCCESS(status);
	if (granted)
		return 0;
	return status == STATUS_INSUFFICIENT_RESOURCES ? -EBUSY : -EIO;
}

void grant_return(void)
{
	if (granted)
		HalFreeHardwareCounters(grant);
	granted = false;
}

/* Without the grant the registers are someone else's, even those that we meant to restore. */
int wrmsrq_safe(u32 address, u64 value)
{
	return granted ? write_msr(address, value) : 1;
}
