/* Callers race for the pool from its very first use, and pause so that its workers fall asleep.
 * With an argument they all write one y, to show that the sanitizer sees into the library. */
#include <pthread.h>
#include <unistd.h>

#include "check.h"

enum { CALLERS = 4, BATCH = 24, ROWS = 160, COLS = 768 };

static float outputs[CALLERS][BATCH * ROWS];
static int share_output;

static void *call(void *own_output) {
    float *x = malloc(sizeof(float[BATCH * COLS])), *first = malloc(sizeof *outputs);
    float *y = share_output ? outputs[0] : own_output;
    eq_tensor *w = sample_tensor(EQ_Q5_1, ROWS, COLS);
    fill(x, BATCH * COLS);
    for (int round = 0; round < 20; round++) {
        const eq_matmul_args args = {BATCH, COLS, x, COLS, round ? y : first, ROWS, NULL, 0};
        CHECK(!eq_matmul(w, &args, round % 5, NULL));
        CHECK(!round || share_output || !memcmp(y, first, sizeof *outputs));
        if (round % 4 == 0) usleep(20000);
    }
    eq_tensor_free(w);
    free(x);
    free(first);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t callers[CALLERS];
    (void)argv;
    share_output = argc > 1;
    for (int i = 0; i < CALLERS; i++) CHECK(!pthread_create(&callers[i], NULL, call, outputs[i]));
    for (int i = 0; i < CALLERS; i++) pthread_join(callers[i], NULL);
    puts("passed");
}
