// SPDX-License-Identifier: GPL-2.0 OR MIT
/* /dev/hwtally: who may open it, how a batch comes in, and when the registers are restored. */
#include <linux/capability.h>
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/suspend.h>
#include <linux/uaccess.h>

#include "module.h"

static unsigned int gid = UINT_MAX;
module_param(gid, uint, 0644);
MODULE_PARM_DESC(gid, "a group that may open /dev/hwtally without CAP_PERFMON");

/* One batch or release runs at a time. Hotplug is held off meanwhile, so it needs no lock. */
static DEFINE_MUTEX(batch_lock);
static enum cpuhp_state hotplug_state;

static int run_batch(struct client *client, void __user *user_ops, struct hwtally_op *ops,
		     struct step *steps, u32 count)
{
	size_t size = array_size(count, sizeof(*ops));

	if (copy_from_user(ops, user_ops, size))
		return -EFAULT;
	batch_clear(ops, count);
	/* Memory that cannot take the results must fail before anything changes. */
	if (copy_to_user(user_ops, ops, size))
		return -EFAULT;

	cpus_read_lock();
	mutex_lock(&batch_lock);
	if (batch_check(client, ops, steps, count))
		batch_run(client, ops, steps, count);
	mutex_unlock(&batch_lock);
	cpus_read_unlock();

	if (copy_to_user(user_ops, ops, size))
		return -EFAULT;
	return batch_result(ops, count);
}

static long hwtally_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct hwtally_batch batch;
	struct hwtally_op *ops;
	struct step *steps;
	int err;

	if (command != HWTALLY_RUN)
		return -ENOTTY;
	/* Lockdown may have come since the file was opened. */
	err = security_locked_down(LOCKDOWN_PERF);
	if (err)
		return err;
	if (copy_from_user(&batch, (void __user *)argument, sizeof(batch)))
		return -EFAULT;
	if (batch.version != HWTALLY_ABI_VERSION)
		return -EPROTONOSUPPORT;
	if (batch.reserved)
		return -EINVAL;
	if (batch.count > HWTALLY_BATCH_MAX)
		return -E2BIG;
	if (!batch.count)
		return 0;

	ops = kvmalloc_array(batch.count, sizeof(*ops), GFP_KERNEL_ACCOUNT);
	steps = kvmalloc_array(batch.count, sizeof(*steps), GFP_KERNEL_ACCOUNT);
	err = -ENOMEM;
	if (ops && steps)
		err = run_batch(file->private_data, u64_to_user_ptr(batch.ops), ops, steps,
				batch.count);
	kvfree(steps);
	kvfree(ops);
	return err;
}

static void free_client(struct client *client)
{
	free_cpumask_var(client->changed);
	free_cpumask_var(client->lost);
	kfree(client);
}

static int hwtally_open(struct inode *inode, struct file *file)
{
	kgid_t group = make_kgid(&init_user_ns, READ_ONCE(gid));
	struct client *client;
	int err;

	if (!(gid_valid(group) && in_egroup_p(group)) && !perfmon_capable())
		return -EACCES;
	err = security_locked_down(LOCKDOWN_PERF);
	if (err)
		return err;

	client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);
	if (!client)
		return -ENOMEM;
	if (!zalloc_cpumask_var(&client->lost, GFP_KERNEL_ACCOUNT) ||
	    !zalloc_cpumask_var(&client->changed, GFP_KERNEL_ACCOUNT)) {
		free_client(client);
		return -ENOMEM;
	}
	file->private_data = client;
	return nonseekable_open(inode, file);
}

/*
 * NULL stands for every client. Only the CPUs that a client changed are interrupted, unless one is
 * offline now: then another CPU must restore the uncore that they share.
 */
static void release(struct client *client)
{
	cpus_read_lock();
	mutex_lock(&batch_lock);
	if (client && cpumask_subset(client->changed, cpu_online_mask))
		on_each_cpu_mask(client->changed, pmu_release_here, client, true);
	else
		on_each_cpu(pmu_release_here, client, true);
	mutex_unlock(&batch_lock);
	cpus_read_unlock();
}

static int hwtally_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (!cpumask_empty(client->changed))
		release(client);
	free_client(client);
	return 0;
}

/*
 * A suspend may reset the counters, also on CPUs that stay online. Tasks still run after the first
 * of its events, so every event releases.
 */
static int suspend_event(struct notifier_block *block, unsigned long event, void *unused)
{
	release(NULL);
	return NOTIFY_OK;
}

static struct notifier_block suspend_notifier = { .notifier_call = suspend_event };

static const struct file_operations hwtally_operations = {
	.owner = THIS_MODULE,
	.open = hwtally_open,
	.release = hwtally_release,
	.unlocked_ioctl = hwtally_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice hwtally_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "hwtally",
	.fops = &hwtally_operations,
	.mode = 0666,
};

static int __init hwtally_init(void)
{
	int err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "hwtally:online", pmu_cpu_online,
				    pmu_cpu_offline);

	if (err < 0)
		return err;
	hotplug_state = err;
	err = register_pm_notifier(&suspend_notifier);
	if (err)
		goto remove_state;
	err = misc_register(&hwtally_device);
	if (err)
		goto remove_notifier;
	return 0;

remove_notifier:
	unregister_pm_notifier(&suspend_notifier);
remove_state:
	cpuhp_remove_state(hotplug_state);
	return err;
}

static void __exit hwtally_exit(void)
{
	misc_deregister(&hwtally_device);
	unregister_pm_notifier(&suspend_notifier);
	cpuhp_remove_state(hotplug_state);
}

module_init(hwtally_init);
module_exit(hwtally_exit);
MODULE_DESCRIPTION("Batched access to the performance counters' registers");
MODULE_LICENSE("Dual MIT/GPL");
