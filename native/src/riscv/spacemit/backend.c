#include "riscv/spacemit/backend.h"

#include <stdatomic.h>

#include "core/pool.h"
#include "os/cpu.h"
#include "os/os.h"
#include "riscv/spacemit/board.h"
#include "riscv/spacemit/tcm.h"
#include "riscv/spacemit/workers.h"

enum { COST_PER_THREAD = 1 << 18, WIDENING_COST = 3 }; /* in multiplications */

/* Up to EQ_BATCH rows. Workers take its tasks in order: first the rows to prepare, then panels. */
typedef struct {
    const eq_tensor *w;
    const eq_ime_kernel *kernel;
    eq_matmul_args args;
    uint8_t *activations;
    atomic_size_t next, prepared;
} batch_job;

static size_t prepared_bytes(const eq_ime_kernel *kernel, size_t rows, size_t cols) {
    return eq_ceil_div(rows, kernel->rows) * (cols / EQ_STEP) * kernel->step_bytes;
}

static void run_tasks(batch_job *job, void *scratch) {
    const eq_ime_kernel *kernel = job->kernel;
    const eq_tensor *w = job->w;
    const size_t parts = eq_ceil_div(job->args.rows, kernel->rows);
    size_t task;
    while ((task = job->next++) < parts) {
        const size_t row = task * kernel->rows;
        const eq_matmul_args args = eq_slice(job->args, row, kernel->rows, 0);
        kernel->prepare(eq_format_of(w->type), &args,
                        job->activations + prepared_bytes(kernel, row, w->cols));
        job->prepared++;
    }
    while (job->prepared < parts) eq_os_yield();
    for (size_t first; (first = (task - parts) * EQ_PANEL) < w->rows; task = job->next++)
        kernel->multiply(
            &(eq_ime_product){eq_panel_of(w, task - parts), eq_min(EQ_PANEL, w->rows - first),
                              eq_slice(job->args, 0, EQ_BATCH, first), job->activations, scratch});
}

static void work(void *context, int cpu) {
    batch_job *job = context;
    _Alignas(2 * EQ_CACHE_LINE) uint8_t on_stack[EQ_IME_SCRATCH];
    void *on_chip = job->args.rows > EQ_IME_FEW_ROWS ? eq_tcm_borrow(cpu) : NULL;
    run_tasks(job, on_chip ? on_chip : on_stack);
    if (on_chip) eq_tcm_return(cpu);
}

static const eq_ime_kernel *kernel_for(const eq_ime_unit *unit, eq_type type, size_t rows) {
    return rows > EQ_IME_FEW_ROWS ? &unit->kernels[type].many : &unit->kernels[type].few;
}

static bool matmul(const eq_tensor *w, const eq_matmul_args *args, int threads) {
    const eq_ime_unit *unit = eq_board_unit();
    const char *obstacle;
    if (eq_is_float(eq_format_of(w->type)) || !w->cols || !eq_ime_worker_cores(unit, &obstacle))
        return false;
    const size_t most_rows = eq_min(args->rows, EQ_BATCH);
    uint8_t *activations =
        eq_os_allocate(prepared_bytes(kernel_for(unit, w->type, most_rows), most_rows, w->cols));
    if (!activations) return false;
    for (size_t row = 0; row < args->rows; row += EQ_BATCH) {
        batch_job job = {
            .w = w, .args = eq_slice(*args, row, EQ_BATCH, 0), .activations = activations};
        job.kernel = kernel_for(unit, w->type, job.args.rows);
        const size_t cost = (job.args.rows + WIDENING_COST) * w->rows * w->cols;
        eq_ime_run_workers(unit, eq_threads_for(threads, cost, COST_PER_THREAD), work, &job);
    }
    eq_os_free(activations);
    return true;
}

const eq_ime_unit *eq_board_unit(void) {
    const int level = eq_spacemit_board()->level;
    return level == 1 ? &eq_ime1 : level == 2 ? &eq_ime2 : NULL;
}

static const char *obstacle_to(const eq_ime_unit *unit) {
    const char *obstacle = "needs a matrix unit that no preferred core has";
    if (unit == eq_board_unit()) eq_ime_worker_cores(unit, &obstacle);
    return obstacle;
}

static const char *obstacle_to_ime1(void) {
    return obstacle_to(&eq_ime1);
}

static const char *obstacle_to_ime2(void) {
    return obstacle_to(&eq_ime2);
}

static eq_status check_settings(eq_error *error) {
    const eq_board *board = eq_spacemit_board();
    return board->status ? eq_fail(error, board->status, "%s", board->error.message) : EQ_OK;
}

#define RVV_WITH_OFFLOAD                                                                           \
    .needs = EQ_CPU_RVV, .kernels = &eq_kernels_rvv, .run_operator = eq_run_rvv,                   \
    .check_settings = check_settings, .offload_matmul = matmul

/* One description covers the board, whichever unit it has. */
const eq_backend eq_backend_ime1 = {RVV_WITH_OFFLOAD, .name = "ime1", .obstacle = obstacle_to_ime1,
                                    .describe = eq_describe_board};
const eq_backend eq_backend_ime2 = {RVV_WITH_OFFLOAD, .name = "ime2", .obstacle = obstacle_to_ime2};
