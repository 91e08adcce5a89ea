// What this process may use of the machine.
#ifndef SCOUT_CPU_MACHINE_H
#define SCOUT_CPU_MACHINE_H

// The cores in the affinity mask, or fewer under a container's quota.
int scout_usable_cores(void);

// The cores' worth of time that the control groups allow, rounded up, or INT_MAX. `membership` is a file like
// /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
int scout_quota_cores(const char *membership, const char *mount);

// The best of the SCOUT_CPU_LEVELS that the processor runs, capped by the variable SCOUT_CPU_LEVEL.
int scout_cpu_level(void);

#endif
