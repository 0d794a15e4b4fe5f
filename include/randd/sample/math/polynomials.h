/* Written by make_polynomials.py. These numbers are part of the stream definitions. */
#ifndef RD_SAMPLE_MATH_POLYNOMIALS_H
#define RD_SAMPLE_MATH_POLYNOMIALS_H

#include <randd/sample/math/basic.h>

/* (2 atanh(s) / s - 2) / x, where x = s^2, for x from 0 to 0.02944. */
RD_INLINE double rd_log_polynomial(double x)
{
    double sum = 0.14616093638651942;
    sum = rd_fma(sum, x, 0.15331755898586888);
    sum = rd_fma(sum, x, 0.1818288786661956);
    sum = rd_fma(sum, x, 0.22222211156682223);
    sum = rd_fma(sum, x, 0.28571428625793854);
    sum = rd_fma(sum, x, 0.3999999999990013);
    sum = rd_fma(sum, x, 0.666666666666667);
    return sum;
}

/* -2 log(1 + x) / x, for x from -0.293 to 0.4143. */
RD_INLINE float rd_logf_polynomial(float x)
{
    float sum = -0.170160979F;
    sum = rd_fmaf(sum, x, 0.283994228F);
    sum = rd_fmaf(sum, x, -0.299033582F);
    sum = rd_fmaf(sum, x, 0.331754386F);
    sum = rd_fmaf(sum, x, -0.399210095F);
    sum = rd_fmaf(sum, x, 0.500019491F);
    sum = rd_fmaf(sum, x, -0.666679502F);
    sum = rd_fmaf(sum, x, 1.00000000F);
    sum = rd_fmaf(sum, x, -2.00000000F);
    return sum;
}

/* (exp(x) - 1 - x) / x^2, for x from -0.3466 to 0.3466. */
RD_INLINE double rd_exp_polynomial(double x)
{
    double square = rd_mul(x, x);
    double even = 2.0892457576830945e-09;
    even = rd_fma(even, square, 2.7557338912883036e-07);
    even = rd_fma(even, square, 2.4801587259396326e-05);
    even = rd_fma(even, square, 0.0013888888888910237);
    even = rd_fma(even, square, 0.04166666666666664);
    even = rd_fma(even, square, 0.5);
    double odd = 2.5105397633730552e-08;
    odd = rd_fma(odd, square, 2.755725485936639e-06);
    odd = rd_fma(odd, square, 0.00019841269875382048);
    odd = rd_fma(odd, square, 0.008333333333325903);
    odd = rd_fma(odd, square, 0.1666666666666667);
    return rd_fma(odd, x, even);
}

/* exp(x), for x from -0.3466 to 0.3466. */
RD_INLINE float rd_expf_polynomial(float x)
{
    float sum = 0.00137453282F;
    sum = rd_fmaf(sum, x, 0.00836894661F);
    sum = rd_fmaf(sum, x, 0.0416696481F);
    sum = rd_fmaf(sum, x, 0.166665182F);
    sum = rd_fmaf(sum, x, 0.499999881F);
    sum = rd_fmaf(sum, x, 1.00000000F);
    sum = rd_fmaf(sum, x, 1.00000000F);
    return sum;
}

/* sin(pi t) / t, where x = t^2, for x from 0 to 0.0625. */
RD_INLINE double rd_sin_polynomial(double x)
{
    double sum = 0.0004609515218920015;
    sum = rd_fma(sum, x, -0.007369903483231461);
    sum = rd_fma(sum, x, 0.08214585993171516);
    sum = rd_fma(sum, x, -0.5992645285918183);
    sum = rd_fma(sum, x, 2.550164039867011);
    sum = rd_fma(sum, x, -5.1677127800499045);
    sum = rd_fma(sum, x, 3.141592653589793);
    return sum;
}

/* cos(pi t), where x = t^2, for x from 0 to 0.0625. */
RD_INLINE double rd_cos_polynomial(double x)
{
    double sum = -0.00010332138003295969;
    sum = rd_fma(sum, x, 0.0019294093444391642);
    sum = rd_fma(sum, x, -0.02580688053165042);
    sum = rd_fma(sum, x, 0.2353306299578753);
    sum = rd_fma(sum, x, -1.3352627688464114);
    sum = rd_fma(sum, x, 4.058712126416685);
    sum = rd_fma(sum, x, -4.934802200544679);
    sum = rd_fma(sum, x, 1.0);
    return sum;
}

/* sin(pi t) / t, where x = 1/4 - t^2, for x from 0 to 0.25. */
RD_INLINE float rd_sinf_polynomial(float x)
{
    float sum = 0.0774627253F;
    sum = rd_fmaf(sum, x, 0.520735264F);
    sum = rd_fmaf(sum, x, 2.13046360F);
    sum = rd_fmaf(sum, x, 3.99999833F);
    sum = rd_fmaf(sum, x, 2.00000000F);
    return sum;
}

/* cos(pi t) / x, where x = 1/4 - t^2, for x from 0 to 0.25. */
RD_INLINE float rd_cosf_polynomial(float x)
{
    float sum = 0.216462761F;
    sum = rd_fmaf(sum, x, 1.11368132F);
    sum = rd_fmaf(sum, x, 3.14167929F);
    sum = rd_fmaf(sum, x, 3.14159203F);
    return sum;
}

/* (atan(t) / t - 1) / x, where x = t^2, for x from 0 to 0.1716. */
RD_INLINE double rd_atan_polynomial(double x)
{
    double square = rd_mul(x, x);
    double even = -0.01919599861722357;
    even = rd_fma(even, square, -0.05086161343162688);
    even = rd_fma(even, square, -0.06664533401138492);
    even = rd_fma(even, square, -0.09090904682895426);
    even = rd_fma(even, square, -0.14285714284729675);
    even = rd_fma(even, square, -0.3333333333333333);
    double odd = 0.03924945965958039;
    odd = rd_fma(odd, square, 0.05858308382016572);
    odd = rd_fma(odd, square, 0.07692185103741962);
    odd = rd_fma(odd, square, 0.11111111018717844);
    odd = rd_fma(odd, square, 0.19999999999996051);
    return rd_fma(odd, x, even);
}

/* Over the next: |z| / sqrt(x), where x = -log(4 Phi(z) Phi(-z)), for x up to 35.4. */
RD_INLINE double rd_quantile_numerator(double x)
{
    double square = rd_mul(x, x);
    double even = -1.214019076203641e-15;
    even = rd_fma(even, square, 1.0520069115391355e-10);
    even = rd_fma(even, square, 9.335746325803818e-08);
    even = rd_fma(even, square, 2.4757406734812887e-05);
    even = rd_fma(even, square, 0.0025268903485899667);
    even = rd_fma(even, square, 0.0998701875040841);
    even = rd_fma(even, square, 1.2533141373155001);
    double odd = 6.677425328008242e-13;
    odd = rd_fma(odd, square, 3.9421552584139676e-09);
    odd = rd_fma(odd, square, 1.7166759890418424e-06);
    odd = rd_fma(odd, square, 0.00027869694315118035);
    odd = rd_fma(odd, square, 0.017066003067872);
    odd = rd_fma(odd, square, 0.33834920572932425);
    return rd_fma(odd, x, even);
}

/* See above. */
RD_INLINE double rd_quantile_denominator(double x)
{
    double square = rd_mul(x, x);
    double even = -8.593756032784317e-16;
    even = rd_fma(even, square, 7.510797195208311e-11);
    even = rd_fma(even, square, 6.821618222094598e-08);
    even = rd_fma(even, square, 1.8329645077923417e-05);
    even = rd_fma(even, square, 0.0019033005135728523);
    even = rd_fma(even, square, 0.0769731776179532);
    even = rd_fma(even, square, 1.0);
    double odd = 4.713798909096765e-13;
    odd = rd_fma(odd, square, 2.8612294732696456e-09);
    odd = rd_fma(odd, square, 1.26210346113039e-06);
    odd = rd_fma(odd, square, 0.000207496703341753);
    odd = rd_fma(odd, square, 0.012864818397741633);
    odd = rd_fma(odd, square, 0.2581642196121753);
    return rd_fma(odd, x, even);
}

#endif
