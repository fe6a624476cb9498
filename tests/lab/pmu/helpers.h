/* The functions that translated code calls. QEMU reads this list several times over. */
DEF_HELPER_1(lab_cpuid, void, env)
DEF_HELPER_1(lab_rdmsr, void, env)
DEF_HELPER_1(lab_wrmsr, void, env)
DEF_HELPER_1(lab_rdpmc, void, env)
DEF_HELPER_FLAGS_1(lab_deadline, TCG_CALL_NO_RWG, void, env)
DEF_HELPER_FLAGS_3(lab_access, TCG_CALL_NO_RWG, void, env, tl, i32)
DEF_HELPER_FLAGS_3(lab_clflush, TCG_CALL_NO_WG, void, env, tl, i32)
DEF_HELPER_FLAGS_2(lab_predict, TCG_CALL_NO_RWG, void, env, i32)
