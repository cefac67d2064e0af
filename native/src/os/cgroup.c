#define _GNU_SOURCE
#include "os/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_SIZE = 4096 };

/* A file that cannot be read is empty. */
static char *read_text(const char *folder, const char *name, char text[TEXT_SIZE]) {
    ssize_t length = 0;
    if (snprintf(text, TEXT_SIZE, "%s%s", folder, name) < TEXT_SIZE) {
        const int file = open(text, O_RDONLY | O_CLOEXEC);
        if (file >= 0) {
            length = read(file, text, TEXT_SIZE - 1);
            close(file);
        }
    }
    text[length > 0 ? length : 0] = '\0';
    return text;
}

/* No limit is "max" in v2, which parses as 0, and -1 in v1. */
static long long folder_cpus(const char *folder) {
    char text[TEXT_SIZE], *rest;
    long long quota = strtoll(read_text(folder, "/cpu.max", text), &rest, 10);
    long long period = strtoll(rest, NULL, 10);
    if (quota <= 0) {
        quota = strtoll(read_text(folder, "/cpu.cfs_quota_us", text), NULL, 10);
        period = strtoll(read_text(folder, "/cpu.cfs_period_us", text), NULL, 10);
    }
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT_MAX;
}

static long long lineage_cpus(const char *mount, const char *hierarchy, const char *group,
                              long long tightest) {
    char folder[TEXT_SIZE];
    if (snprintf(folder, sizeof folder, "%s%s%s/", mount, hierarchy, group) >= TEXT_SIZE)
        return tightest;
    char *below_root = folder + strlen(mount) + strlen(hierarchy);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        const long long cpus = folder_cpus(folder);
        if (cpus < tightest) tightest = cpus;
    }
    return tightest;
}

int eq_cgroup_cpus(const char *membership, const char *mount) {
    char text[TEXT_SIZE], *rest;
    long long cpus = INT_MAX;
    /* Each line is "id:controllers:group"; v2's has no controllers. */
    for (char *line = strtok_r(read_text(membership, "", text), "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *group = strstr(line, ":/");
        if (!group) continue;
        if (strstr(line, "::/"))
            cpus = lineage_cpus(mount, "", group + 1, cpus);
        else if (strstr(line, "cpu:/") || strstr(line, ":cpu,"))
            cpus = lineage_cpus(mount, "/cpu", group + 1, cpus);
    }
    return cpus == INT_MAX ? 0 : (int)cpus;
}
