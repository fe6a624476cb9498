/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Valgrind's core: its interface for tools, and the few things beyond that which we use.
 *
 * The linker sends the core's own calls of each function in meson.build's `wrapped` to our
 * WRAP(function), which may go on to REAL(function).
 */
#ifndef SIM_CORE_H
#define SIM_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pub_tool_basics.h>
#include <pub_tool_vki.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_options.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vkiscnums.h>
#include <pub_tool_xarray.h>

#include <pub_tool_clientstate.h>

#define WRAP(function) VGAPPEND(__wrap_, function)
#define REAL(function) VGAPPEND(__real_, function)
#define WRAPPED(type, function, ...)      \
	type WRAP(function)(__VA_ARGS__); \
	type REAL(function)(__VA_ARGS__)

WRAPPED(ThreadId, VG_(alloc_ThreadState), void);
WRAPPED(ULong, VG_(di_notify_mmap), Addr address, Bool own, Int fd);
WRAPPED(SysRes, VG_(do_syscall), UWord number, UWord a, UWord b, UWord c, UWord d, UWord e, UWord f,
	UWord g, UWord h);
WRAPPED(const HChar *, VG_(find_executable), const HChar *name);
WRAPPED(HChar *, VG_(getenv), const HChar *name);
WRAPPED(SysRes, VG_(pre_exec_check), const HChar *path, Int *fd, Bool allow_setuid);
WRAPPED(ThreadId, VG_(scheduler_init_phase1), void);
WRAPPED(void, VG_(split_up_argv), Int argc, HChar **argv);
WRAPPED(IRSB *, do_iropt_BB, IRSB *block, void *specialize, void *is_precise,
	VexRegisterUpdates updates, Addr address, VexArch arch);
WRAPPED(void, sanityCheckIRSB, const IRSB *block, const HChar *caller, Bool flat, IRType word);

extern Int VG_(cl_exec_fd); /* the program's file */
extern UWord *VG_(client_auxv);
extern struct vki_rlimit VG_(client_rlimit_stack);
extern Int VG_(fd_soft_limit);
extern Int VG_(log_output_sink); /* a struct that starts with the descriptor */

Bool VG_(am_addr_is_in_extensible_client_stack)(Addr address);
SysRes VG_(am_mmap_anon_float_client)(SizeT size, Int protection);
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT size);
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT size, UInt protection, Int fd, Off64T offset);
void VG_(discard_translations)(Addr start, ULong size, const HChar *who);
Bool VG_(extend_stack)(ThreadId tid, Addr address);
void *VG_(get_ThreadState)(ThreadId tid); /* a struct that starts with the ThreadId */
Bool VG_(is_valid_tid)(ThreadId tid);	  /* whether its slot is in use */
SysRes VG_(mk_SysRes_Error)(UWord error);

static inline SysRes core_syscall(UWord number, UWord a, UWord b, UWord c)
{
	return REAL(VG_(do_syscall))(number, a, b, c, 0, 0, 0, 0, 0);
}

#endif
