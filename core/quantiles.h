/* The headers of the distributions in quantiles.def, and a number for each. */
#ifndef RD_CORE_QUANTILES_H
#define RD_CORE_QUANTILES_H

#include <randd/sample/distributions/bernoulli.h>
#include <randd/sample/distributions/cauchy.h>
#include <randd/sample/distributions/exponential.h>
#include <randd/sample/distributions/geometric.h>
#include <randd/sample/distributions/gumbel.h>
#include <randd/sample/distributions/laplace.h>
#include <randd/sample/distributions/logistic.h>
#include <randd/sample/distributions/lognormal.h>
#include <randd/sample/distributions/normal.h>
#include <randd/sample/distributions/pareto.h>
#include <randd/sample/distributions/power.h>
#include <randd/sample/distributions/rayleigh.h>
#include <randd/sample/distributions/triangular.h>
#include <randd/sample/distributions/uniform.h>
#include <randd/sample/distributions/weibull.h>

enum {
#define RD_QUANTILE(name) RD_QUANTILE_##name,
#include "core/quantiles.def"
#undef RD_QUANTILE
    RD_QUANTILE_COUNT
};

#endif
