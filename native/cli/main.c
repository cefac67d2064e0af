#include <edgequant.h>

int main(int argc, char **argv) {
    return eq_main(argc, (const char *const *)argv);
}
