/* The peers' samplers, on libm. Before it, a file defines the type source, and these:
 *
 *   double next_uniform(source *)
 *   void next_two_uniforms(source *, double *x, double *y) */

RD_INLINE double next_exponential(source *random, double scale)
{
    return -scale * log(next_uniform(random));
}

/* A point in the unit disc, and its squared length. */
RD_INLINE double next_in_disc(source *random, double *x, double *y)
{
    for (;;) {
        next_two_uniforms(random, x, y);
        *x = 2 * *x - 1;
        *y = 2 * *y - 1;
        double square = *x * *x + *y * *y;
        if (square < 1)
            return square;
    }
}

/* Marsaglia (1972). */
RD_INLINE void next_direction(source *random, double out[3])
{
    double x, y, square = next_in_disc(random, &x, &y);
    double stretch = 2 * sqrt(1 - square);
    out[0] = x * stretch;
    out[1] = y * stretch;
    out[2] = 1 - 2 * square;
}

/* Marsaglia and Tsang (2000), with their squeeze, on polar normals. */
RD_INLINE double next_gamma(source *random, double shape, double scale)
{
    if (shape < 1) {
        scale *= pow(next_uniform(random), 1 / shape);
        shape += 1;
    }
    const double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double x, y, square = next_in_disc(random, &x, &y);
        double z = x * sqrt(-2 * log(square) / square), root = 1 + c * z;
        if (root <= 0)
            continue;
        double v = root * root * root, u = next_uniform(random);
        if (u < 1 - 0.0331 * (z * z) * (z * z) || log(u) < z * z / 2 + d * (1 - v + log(v)))
            return d * v * scale;
    }
}
