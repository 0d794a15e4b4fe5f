/* Written by make_stirling.py. These numbers are part of the stream definitions. */
#ifndef RD_SAMPLE_MATH_STIRLING_H
#define RD_SAMPLE_MATH_STIRLING_H

#include <randd/sample/math/basic.h>

/* Over the next: x (log Gamma(x) - (x - 1/2) log(x) + x - log(2 pi) / 2), for x from 1. */
RD_INLINE double rd_stirling_numerator(double x)
{
    double sum = 0.08333333333362833;
    sum = rd_fma(sum, x, 0.20960165875391198);
    sum = rd_fma(sum, x, 0.3094930210340011);
    sum = rd_fma(sum, x, 0.20632840300336547);
    sum = rd_fma(sum, x, 0.0646846894763405);
    sum = rd_fma(sum, x, 0.001134678536258658);
    return sum;
}

/* See above. */
RD_INLINE double rd_stirling_denominator(double x)
{
    double sum = 1.0;
    sum = rd_fma(sum, x, 2.515219906440578);
    sum = rd_fma(sum, x, 3.747249495962375);
    sum = rd_fma(sum, x, 2.5597837611932444);
    sum = rd_fma(sum, x, 0.8915711311388255);
    sum = rd_fma(sum, x, 0.07522034896291471);
    return sum;
}

#endif
