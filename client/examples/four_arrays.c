/* Four independent arrays, x, y, z and t, from one seed: each is a stream of its own. */
#include <randd.h>
#include <stdio.h>

enum {
    ARRAYS = 4,
    COUNT = 1000
};

int main(void)
{
    static float arrays[ARRAYS][COUNT];
    /* Row r is what curand_uniform gives after curand_init(1234, r, 0, &state), but never 1. */
    randd_request request = {
        .size = sizeof request,
        .distribution = "uniform",
        .dtype = "f32",
        .engine = "xorwow",
        .seed = 1234,
        .streams = ARRAYS,
        .count = COUNT,
    };
    randd_client *client = randd_open(NULL, NULL);
    randd_status status = randd_fill(client, &request, arrays, sizeof arrays);
    if (status != RANDD_OK)
        fprintf(stderr, "%s\n", randd_message(client));
    randd_close(client);
    if (status != RANDD_OK)
        return 1;

    puts("x y z t");
    for (int i = 0; i < COUNT; i++)
        printf("%.9g %.9g %.9g %.9g\n", arrays[0][i], arrays[1][i], arrays[2][i], arrays[3][i]);
    return 0;
}
