/* Runs a fuzz target on each file named, where there is no libFuzzer. */
#include "tests/support/fuzz.h"

#include <sys/stat.h>

static void replay(const char *path)
{
    fprintf(stderr, "Running: %s\n", path);
    struct stat status;
    FILE *file = fopen(path, "rbe");
    FUZZ_CHECK(file && fstat(fileno(file), &status) == 0);
    /* No spare byte, so that a sanitizer sees a read past the end. */
    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(size ? size : 1);
    FUZZ_CHECK(data && fread(data, 1, size, file) == size);
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "Usage: %s FILE...\n", argv[0]);
        return 2;
    }
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return 0;
}
