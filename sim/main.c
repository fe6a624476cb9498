// SPDX-License-Identifier: GPL-2.0-or-later
/* The tool as Valgrind's core knows it, and the system calls that it watches. */
#include "sim.h"

#define MALLOC_KEY_SIZE 8 /* the random bytes that glibc takes in any program */
#define AT_EMPTY_PATH 0x1000

static void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
	threads_note_syscall();
	if (number == __NR_execve)
		exec_note(tid, (struct exec){ (char **)arguments[1], (char **)arguments[2], -1 });
	else if (number == __NR_execveat)
		exec_note(tid,
			  (struct exec){ (char **)arguments[2], (char **)arguments[3],
					 arguments[4] & AT_EMPTY_PATH ? (int)arguments[0] : -1 });
}

/*
 * Code runs faster if its registers need not be up to date at each access to memory. But a program
 * that handles its own faults may go on from one, as some garbage collectors do.
 */
static void note_handler(int signal, const vki_sigaction_toK_t *action)
{
	if ((signal != VKI_SIGSEGV && signal != VKI_SIGBUS) ||
	    VG_(clo_px_file_backed) == VexRegUpdAllregsAtMemAccess ||
	    !VG_(am_is_valid_for_client)((Addr)action, sizeof(void *), VKI_PROT_READ) ||
	    action->ksa_handler == VKI_SIG_DFL || action->ksa_handler == VKI_SIG_IGN)
		return;
	VG_(clo_px_file_backed) = VexRegUpdAllregsAtMemAccess;
	VG_(discard_translations)(VKI_PAGE_SIZE, (Addr)-1 - VKI_PAGE_SIZE, "handler");
}

/* The core refuses these two on purpose, and the C library does without them. */
static bool is_optional(UInt number)
{
	return number == __NR_clone3 || number == __NR_rseq;
}

static void note_open(const char *path, int fd)
{
	proc_note_open(path, fd);
	if (VG_STREQ(path, "/dev/urandom") || VG_STREQ(path, "/dev/random"))
		image_flag(HWT_SIM_RANDOM);
}

static void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result)
{
	if (sr_isError(result)) {
		if (sr_Err(result) == VKI_ENOSYS && !is_optional(number))
			image_note_refusal(number);
		return;
	}
	if (number == __NR_rt_sigaction)
		note_handler((int)arguments[0], (void *)arguments[1]);
	else if (number == __NR_prctl && arguments[0] == VKI_PR_SET_NAME)
		threads_note_name(tid);
	else if (number == __NR_getrandom && sr_Res(result) > MALLOC_KEY_SIZE)
		image_flag(HWT_SIM_RANDOM);
	else if (number == __NR_openat)
		note_open((const char *)arguments[1], (int)sr_Res(result));
#ifdef __NR_open
	else if (number == __NR_open)
		note_open((const char *)arguments[0], (int)sr_Res(result));
#endif
}

static void unmap(Addr start, SizeT size)
{
	requests_unmap(start, size);
	mappings_unmap(start, size);
}

static void map(Addr start, SizeT size, Bool readable, Bool writable, Bool executable, ULong debug)
{
	unmap(start, size);
}

/* Valgrind checks the types in each translation twice, which only finds faults of its own or ours.
 */
void WRAP(sanityCheckIRSB)(const IRSB *block, const HChar *caller, Bool flat, IRType word)
{
}

static void start(void)
{
	VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
	VG_(clo_px_file_backed) = VexRegUpdSpAtMemAccess;
	/* Chasing merges both sides of some conditions, and would count what did not run. */
	VG_(clo_vex_control).guest_chase = False;
	cache_init();
	profile_init();
	stacks_init();
	launch_finish();
}

static void finish(Int status)
{
	profile_finish();
	image->state = HWT_SIM_ENDED;
}

static void describe(void)
{
	VG_(details_name)(HWT_SIM_PROGRAM);
	VG_(details_version)(HWTALLY_VERSION);
	VG_(details_description)("the simulator of hwtally");
	VG_(details_copyright_author)("Free software under the GNU GPL, version 2 or later.");
	VG_(details_bug_reports_to)("the maintainers of hwtally");
	VG_(details_avg_translation_sizeB)(400);
	VG_(basic_tool_funcs)(start, instrument, finish);
	VG_(needs_client_requests)(requests_handle);
	VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
	VG_(track_new_mem_mmap)(map);
	VG_(track_die_mem_munmap)(unmap);
	threads_init();
	launch_hand_over_log();
}

VG_DETERMINE_INTERFACE_VERSION(describe)
