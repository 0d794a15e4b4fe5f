/* Photons that scatter isotropically after exponential free paths. Prints where each ends.
 *
 * Photon p has stream p of each name, so its walk is the same however the photons are divided among
 * jobs. The two names keep directions and lengths independent. */
#include <randd.h>
#include <stdio.h>

enum {
    PHOTONS = 2000,
    STEPS = 50
};

static const double mean_free_path = 0.5;

static double directions[PHOTONS][STEPS][3];
static double lengths[PHOTONS][STEPS];

static randd_status draw(randd_client *client)
{
    randd_request request = {
        .size = sizeof request,
        .distribution = "sphere",
        .seed = 42,
        .stream_name = "photons/direction",
        .streams = PHOTONS,
        .count = STEPS,
    };
    randd_status status = randd_fill(client, &request, directions, sizeof directions);
    if (status != RANDD_OK)
        return status;

    randd_param scale = randd_param_real("scale", mean_free_path);
    request.distribution = "exponential";
    request.params = &scale;
    request.param_count = 1;
    request.stream_name = "photons/length";
    return randd_fill(client, &request, lengths, sizeof lengths);
}

int main(void)
{
    randd_client *client = randd_open(NULL, NULL);
    randd_status status = draw(client);
    if (status != RANDD_OK)
        fprintf(stderr, "%s\n", randd_message(client));
    randd_close(client);
    if (status != RANDD_OK)
        return 1;

    puts("x y z");
    for (int photon = 0; photon < PHOTONS; photon++) {
        double end[3] = {0};
        for (int step = 0; step < STEPS; step++)
            for (int axis = 0; axis < 3; axis++)
                end[axis] += lengths[photon][step] * directions[photon][step][axis];
        printf("%.17g %.17g %.17g\n", end[0], end[1], end[2]);
    }
    return 0;
}
