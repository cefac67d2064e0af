// The command line that both libraries are counted through:
//   PROGRAM FORMAT OUTPUTS DEPTH ROWS...
// It reads the files `weights` and `activations`, runs one matmul on one thread for each ROWS, and
// writes the last product to `product`. The including file defines the two functions below.
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROWS = 128 };

static void prepare(const char *format, const void *blocks, size_t bytes, int outputs, int depth);
static void multiply(float *activations, int rows, float *product);

static void require(int condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "error: cannot %s\n", what);
    exit(1);
}

static void *read_file(const char *path, size_t *bytes) {
    FILE *file = fopen(path, "rb");
    require(file && !fseek(file, 0, SEEK_END), "open an input");
    *bytes = ftell(file);
    rewind(file);
    void *contents = aligned_alloc(64, *bytes + 64 - *bytes % 64);
    require(contents && fread(contents, 1, *bytes, file) == *bytes, "read an input");
    fclose(file);
    return contents;
}

int main(int count, char **words) {
    require(count > 4, "run without FORMAT OUTPUTS DEPTH ROWS...");
    const int outputs = atoi(words[2]), depth = atoi(words[3]);
    size_t bytes;
    float *activations = read_file("activations", &bytes);
    const void *blocks = read_file("weights", &bytes);
    prepare(words[1], blocks, bytes, outputs, depth);
    float *product = aligned_alloc(64, sizeof(float) * MOST_ROWS * outputs);
    int rows = 0;
    for (int i = 4; i < count; i++) multiply(activations, rows = atoi(words[i]), product);
    FILE *file = fopen("product", "wb");
    require(file && fwrite(product, sizeof(float) * outputs, rows, file) && !fclose(file), "write");
    return 0;
}
