/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the shared parts take from Linux. windows/platform.h must have each call that they make. */
#ifndef HWTALLY_PLATFORM_H
#define HWTALLY_PLATFORM_H

#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/bsearch.h>
#include <linux/cpumask.h>
#include <linux/errno.h>
#include <linux/list.h>
#include <linux/nospec.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/sort.h>
#include <linux/spinlock.h>
#include <linux/topology.h>
#include <asm/cpufeature.h>
#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif
#include <asm/msr.h>
#include <asm/processor.h>

#endif
