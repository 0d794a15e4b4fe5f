#include "core/names.h"

#include "core/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_LENGTH = 32,
    MAX_SLIPS = 3
};

/* Only words of the same meaning: a rate is no scale, and a variance no stddev. */
static const struct {
    const char *name, *others;
} synonyms[] = {
    {"normal", "gaussian gauss randn rnorm standard-normal"},
    {"uniform", "random rand runif"},
    {"integers", "randint uniform-int"},
    {"chi-square", "chi2 chisq"},
    {"student-t", "t standard-t"},
    {"categorical", "choice discrete"},
    {"multivariate-normal", "mvn mvnorm multivariate-gaussian"},
    {"truncated-normal", "truncnorm"},
    {"negative-binomial", "nbinom"},
    {"wald", "inverse-gaussian invgauss"},
    {"pareto", "lomax"},
    {"permutation", "shuffle randperm"},
    {"zipf", "zeta"},
    {"log-series", "logser logarithmic"},
    {"noncentral-chi-square", "ncx2"},
    {"noncentral-f", "ncf"},
    {"brownian-path", "wiener"},
    {"mean", "mu loc"},
    {"stddev", "sigma sd std scale"},
    {"loc", "mu location"},
    {"scale", "theta"},
    {"shape", "a alpha k"},
    {"lambda", "mu mean rate"},
    {"low", "min lower left"},
    {"high", "max upper right"},
    {"a", "alpha"},
    {"b", "beta"},
    {"p", "prob probability"},
    {"df", "nu dof"},
    {"weights", "p probs pvals probabilities"},
    {"cov", "sigma covariance"},
    {"count", "n size"},
    {"f32", "float32 float single"},
    {"f64", "float64 double"},
    {"f16", "float16 half fp16"},
    {"bf16", "bfloat16"},
    {"bool", "boolean"},
    {"i8", "int8"},
    {"u8", "uint8 byte"},
    {"i16", "int16"},
    {"u16", "uint16"},
    {"i32", "int32"},
    {"i64", "int64 int"},
    {"u32", "uint32"},
    {"u64", "uint64"},
};

static int folded(char c)
{
    return c == '_' ? '-' : c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

/* The characters added, dropped, changed or swapped. To stop after three or more is one slip. */
static size_t slips_between(const char *given, size_t rows, const char *name, size_t columns)
{
    unsigned char slips[MAX_LENGTH + 1][MAX_LENGTH + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                int typed = folded(given[i - 1]);
                best = MIN(MIN(slips[i - 1][j], slips[i][j - 1]) + 1U,
                           slips[i - 1][j - 1] + (size_t)(typed != name[j - 1]));
                if (i > 1 && j > 1 && typed == name[j - 2] && folded(given[i - 2]) == name[j - 1])
                    best = MIN(best, slips[i - 2][j - 2] + 1U);
            }
            slips[i][j] = (unsigned char)best;
        }
    return rows >= 3 && rows < columns && slips[rows][rows] == 0 ? 1 : slips[rows][columns];
}

/* 0 for a name that is not near. The shorter a word, the fewer slips it can bear. */
static size_t nearness_of(const char *given, const char *name, size_t length)
{
    size_t given_length = strcspn(given, "=");
    if (given_length > MAX_LENGTH || length > MAX_LENGTH)
        return 0;
    size_t slips = slips_between(given, given_length, name, length);
    return slips <= MIN(given_length / 3, MAX_SLIPS) ? MAX_SLIPS + 1 - slips : 0;
}

static void consider(rd_names *names, const char *name, size_t nearness)
{
    if (nearness <= names->nearness)
        return;
    names->nearness = nearness;
    snprintf(names->hint, sizeof names->hint, "did you mean %.2s%.40s? ",
             names->prefix ? names->prefix : "", name);
}

void rd_names_add(rd_names *names, const char *name)
{
    rd_text_append_item(names->list, sizeof names->list, name);
    /* A name itself wins a tie with a synonym. */
    size_t own = nearness_of(names->given, name, strlen(name));
    consider(names, name, own ? 2 * own + 1 : 0);
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++) {
        if (strcmp(synonyms[i].name, name) != 0)
            continue;
        for (const char *other = synonyms[i].others; *other; other += strspn(other, " ")) {
            size_t length = strcspn(other, " ");
            size_t nearness = nearness_of(names->given, other, length);
            /* A slip in a short word gives another word. */
            if (length > 5 || nearness > MAX_SLIPS)
                consider(names, name, 2 * nearness);
            other += length;
        }
    }
}
