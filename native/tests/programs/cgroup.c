#include <stdio.h>

#include "os/cgroup.h"

int main(int argc, char **argv) {
    return argc != 3 || printf("%d\n", eq_cgroup_cpus(argv[1], argv[2])) < 0;
}
