/* CPUID, RDMSR, WRMSR and RDPMC. */
#include "lab.h"

/* A register that keeps what is written. Setting any other bit faults. */
static bool stored(struct access *access, uint64_t *place, uint64_t writable)
{
	if (!access->write)
		access->value = *place;
	else if (access->value & ~writable)
		access->fault = true;
	else
		*place = access->value;
	return true;
}

/* A register that can only be read. */
static bool constant(struct access *access, uint64_t value)
{
	access->value = value;
	access->fault = access->write;
	return true;
}

static bool access_register(CPUX86State *env, struct access *access, uintptr_t caller)
{
	struct pmu *pmu = pmu_of(env);

	catch_up(pmu);
	if (!settings.model->vendor->access(pmu, access) && !energy_access(pmu, access) &&
	    !settings_access(access))
		return false;
	if (access->fault)
		raise_exception_ra(env, EXCP0D_GPF, caller);
	if (access->write)
		reprogram(pmu);
	return true;
}

static void return_value(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

void helper_lab_rdmsr(CPUX86State *env)
{
	struct access access = { .msr = env->regs[R_ECX] };

	if (access_register(env, &access, GETPC()))
		return_value(env, access.value);
	else
		helper_rdmsr(env);
}

void helper_lab_wrmsr(CPUX86State *env)
{
	struct access access = {
		.msr = env->regs[R_ECX],
		.write = true,
		.value = deposit64(env->regs[R_EAX], 32, 32, env->regs[R_EDX]),
	};

	if (!access_register(env, &access, GETPC()))
		helper_wrmsr(env);
}

void helper_lab_rdpmc(CPUX86State *env)
{
	bool allowed = env->cr[4] & CR4_PCE_MASK || !(env->hflags & HF_CPL_MASK);
	struct pmu *pmu = pmu_of(env);
	uint64_t value;

	catch_up(pmu);
	if (!allowed || !settings.model->vendor->rdpmc(pmu, env->regs[R_ECX], &value))
		raise_exception_ra(env, EXCP0D_GPF, GETPC());
	return_value(env, value);
}

/* Makes a range of CPUID leaves end later than QEMU's does. The new leaves are empty. */
static void extend_leaves(CPUX86State *env, uint32_t leaf, uint32_t last)
{
	uint32_t first = last & BIT(31), known = first ? env->cpuid_xlevel : env->cpuid_level;

	if (leaf == first)
		env->regs[R_EAX] = MAX(known, last);
	else if (leaf > known && leaf <= last)
		env->regs[R_EAX] = env->regs[R_EBX] = env->regs[R_ECX] = env->regs[R_EDX] = 0;
}

void helper_lab_cpuid(CPUX86State *env)
{
	uint32_t leaf = env->regs[R_EAX], subleaf = env->regs[R_ECX];

	helper_cpuid(env);
	if (leaf == 1)
		env->regs[R_EAX] = settings.model->signature;
	settings.model->vendor->cpuid(pmu_of(env), leaf, subleaf);
}
