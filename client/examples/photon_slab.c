/* Photons that cross or leave a scattering slab, with a stream for each photon. One source serves
 * OpenMP and CUDA, and prints the same tallies for any number of threads and any grid.
 *
 *   cc -O2 -fopenmp photon_slab.c -lm && ./a.out [PHOTONS]
 *   nvcc -x cu photon_slab.c && ./a.out [PHOTONS [BLOCKS [THREADS]]]
 *
 * A photon of energy E has a mean free path of 1 / E. It arrives from an isotropic field with a
 * gamma(2) energy. Each collision gives it a new direction, and an energy from the same spectrum
 * weighted by E, which is a chi-square of 6 degrees of freedom, halved. That keeps detailed
 * balance, so the mean path in the slab is twice its thickness, however much it scatters. */
#include <randd/sample.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

#define SEED 42
#define THICKNESS 1.0
#define PATH_UNIT 0x1p-20

/* Whole numbers, because a sum of reals would depend on its order. */
enum {
    UNCOLLIDED,
    TRANSMITTED,
    REFLECTED,
    COLLISIONS,
    PATH,
    TALLIES
};

typedef unsigned long long tally;

/* The compiler is free to fuse a * b + c or not, so the one such sum here is an explicit fma. */
static ANYWHERE void follow(uint64_t photon, tally *tallies)
{
    randd_rng rng = randd_rng_make(SEED, photon);
    double energy = randd_rng_gamma(&rng, 2, 1);
    double cosine = sqrt(randd_rng_uniform(&rng, 0, 1));
    double depth = 0, path = 0;
    for (tally collisions = 0;; collisions++) {
        double flight = randd_rng_exponential(&rng, 1 / energy);
        double reached = fma(flight, cosine, depth);
        if (reached < 0 || reached > THICKNESS) {
            path += ((reached < 0 ? 0 : THICKNESS) - depth) / cosine;
            tallies[reached < 0 ? REFLECTED : TRANSMITTED]++;
            tallies[UNCOLLIDED] += collisions == 0;
            tallies[COLLISIONS] += collisions;
            tallies[PATH] += (tally)llround(path / PATH_UNIT);
            return;
        }
        depth = reached;
        path += flight;
        double direction[3];
        randd_rng_sphere(&rng, direction);
        cosine = direction[2];
        energy = randd_rng_chi_square(&rng, 6) / 2;
    }
}

static long long argument(int argc, char **argv, int index, long long fallback)
{
    char *end = NULL;
    long long number = index < argc ? strtoll(argv[index], &end, 10) : fallback;
    if (number < 1 || number > (index == 1 ? 1LL << 40 : INT32_MAX) || (end && *end)) {
        fprintf(stderr, "'%s' is not a whole number from 1, or is too large\n", argv[index]);
        exit(2);
    }
    return number;
}

#ifdef __CUDACC__
__device__ tally totals[TALLIES];

__global__ void follow_all(long long photons)
{
    const long long threads = (long long)gridDim.x * blockDim.x;
    tally own[TALLIES] = {0};
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < photons; i += threads)
        follow(i, own);
    for (int i = 0; i < TALLIES; i++)
        atomicAdd(&totals[i], own[i]);
}

static void simulate(long long photons, int argc, char **argv, tally *tallies)
{
    follow_all<<<argument(argc, argv, 2, 1024), argument(argc, argv, 3, 256)>>>(photons);
    cudaError_t result = cudaGetLastError();
    if (result == cudaSuccess)
        result = cudaMemcpyFromSymbol(tallies, totals, sizeof totals);
    if (result != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(result));
        exit(1);
    }
}
#else
static void simulate(long long photons, int argc, char **argv, tally *tallies)
{
    (void)argc, (void)argv;
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : tallies[:TALLIES])
#endif
    for (long long photon = 0; photon < photons; photon++)
        follow((uint64_t)photon, tallies);
}
#endif

int main(int argc, char **argv)
{
    const long long photons = argument(argc, argv, 1, 1000000);
    tally tallies[TALLIES] = {0};
    simulate(photons, argc, argv, tallies);

    /* The mean of exp(-E thickness / cosine), over the energies and angles of arrival. */
    const double t = THICKNESS;
    const double uncollided = 1 - 4 * t + 6 * t * t * log(1 + 1 / t) - 2 * t * t / (1 + t);
    printf("photons      %lld\n", photons);
    printf("transmitted  %llu\n", tallies[TRANSMITTED]);
    printf("reflected    %llu\n", tallies[REFLECTED]);
    printf("collisions   %llu\n", tallies[COLLISIONS]);
    printf("uncollided   %.7f (exactly %.7f)\n", (double)tallies[UNCOLLIDED] / (double)photons,
           uncollided);
    printf("mean path    %.7f (exactly %.7f)\n",
           (double)tallies[PATH] * PATH_UNIT / (double)photons, 2 * t);
    return 0;
}
