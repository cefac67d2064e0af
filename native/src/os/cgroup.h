#ifndef EQ_CGROUP_H
#define EQ_CGROUP_H

/* The tightest CPU quota on this process's cgroup (v1 or v2) and its ancestors, rounded up to whole
 * CPUs, or 0 if there is none. `membership` is /proc/self/cgroup and `mount` is /sys/fs/cgroup. */
int eq_cgroup_cpus(const char *membership, const char *mount);

#endif
