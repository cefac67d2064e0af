/* Every buffer touches a forbidden page, first with its end and then with its start. With an
 * argument, y is one float short, to show that the pages bite. */
#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

enum { ROOM = 1 << 20 };

static char *guarded_room(void) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *all = mmap(NULL, ROOM + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(all != MAP_FAILED && !mprotect(all + page, ROOM, PROT_READ | PROT_WRITE));
    return all + page;
}

static char *rooms[5];
static int at_end;
static size_t shortfall;

static void *place(int room, size_t size) {
    return rooms[room] + (at_end ? ROOM - size : 0);
}

static void exercise(eq_type type, size_t batch, size_t rows, size_t cols) {
    size_t size;
    eq_tensor *w;
    if (eq_gguf_size(type, rows, cols, &size, NULL)) return; /* not whole blocks */
    float *values = place(0, rows * cols * sizeof(float));
    float *x = place(1, batch * cols * sizeof(float));
    float *y = place(2, (batch * rows - shortfall) * sizeof(float));
    float *addend = place(3, rows * sizeof(float));
    void *blocks = place(4, size);
    fill(values, rows * cols);
    fill(x, batch * cols);
    CHECK(!eq_quantize(type, values, rows, cols, blocks, size, 2, NULL));
    CHECK(!eq_tensor_create(type, blocks, size, rows, cols, 2, &w, NULL));
    CHECK(!eq_tensor_blocks(w, blocks, size, 2, NULL));
    CHECK(!eq_dequantize(w, 0, rows, values, 2, NULL));
    CHECK(!eq_matmul(w, &(eq_matmul_args){batch, cols, x, cols, y, rows, addend, 0}, 2, NULL));
    eq_tensor_free(w);
}

int main(int argc, char **argv) {
    static const size_t shapes[][3] = {{1, 1, 1},   {1, 33, 7},  {9, 5, 67},   {1, 31, 32},
                                       {3, 64, 96}, {1, 3, 256}, {66, 33, 256}};
    (void)argv;
    shortfall = argc > 1;
    for (int i = 0; i < 5; i++) rooms[i] = guarded_room();
    for (size_t path = 0; eq_usable_path(path); path++) {
        CHECK(!eq_use_path(eq_usable_path(path), NULL));
        for (eq_type type = 0; type < EQ_TYPE_LIMIT; type++)
            for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
                for (at_end = 1; at_end >= 0; at_end--)
                    exercise(type, shapes[i][0], shapes[i][1], shapes[i][2]);
    }
    puts("passed");
}
