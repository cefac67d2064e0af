/* Two threads run one list that counts its runs. Each run must be whole, or be refused. */
#include <edgequant_ops.h>
#include <pthread.h>

#include "check.h"

enum { ITEMS = 1 << 16, RUNS = 5000 };

static float counts[ITEMS], one = 1;

static void *run(void *list) {
    for (int done = 0; done < RUNS;) {
        eq_error error;
        if (eq_list_run(list, 1, &error))
            CHECK(strstr(error.message, "running on another thread"));
        else
            done++;
    }
    return NULL;
}

int main(void) {
    const eq_view view = eq_dense_view(EQ_VIEW_F32, counts, ITEMS, 1, 1, 1);
    const eq_op add = {
        .kind = EQ_OP_ADD,
        .out = {view},
        .in = {view, eq_dense_view(EQ_VIEW_F32, &one, 1, 1, 1, 1)},
    };
    eq_list *list;
    pthread_t other;
    CHECK(!eq_list_create(&add, 1, &list, NULL));
    CHECK(!pthread_create(&other, NULL, run, list));
    run(list);
    pthread_join(other, NULL);
    for (int i = 0; i < ITEMS; i++) CHECK(counts[i] == 2 * RUNS);
    eq_list_free(list);
    puts("passed");
}
