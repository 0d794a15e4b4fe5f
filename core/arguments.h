/* Matches a request's parameters to its distribution's, checks them against their bounds, and words
 * the refusals. Errors: INVALID, UNKNOWN_NAME. */
#ifndef RD_CORE_ARGUMENTS_H
#define RD_CORE_ARGUMENTS_H

#include "core/catalogue.h"
#include "core/elements.h"

/* The dtype of a parameter's elements; RD_DTYPE_NONE unless the type is an array's. */
rd_dtype rd_element_dtype(randd_param_type type);

typedef struct rd_binding {
    const rd_distribution *distribution;
    const rd_engine *engine;
    rd_dtype dtype;
    uint32_t dims;          /* the columns of a matrix */
    rd_argument *arguments; /* one for each parameter; they start zeroed */
    rd_elements *elements;  /* the same */
    /* The value whose elements are in the arguments, if any are, and its index in those arrays. */
    const uint64_t *position;
    size_t element;
} rd_binding;

/* Fills the arguments. Their arrays are the request's, and a lone number has none yet. */
randd_status rd_arguments_resolve(const rd_binding *binding, const randd_request *request,
                                  rd_error *error);
/* Checks the elements of arrays, and makes a lone number an array of one. */
randd_status rd_arguments_resolve_arrays(const rd_binding *binding, rd_error *error);

/* Puts the binding's element of each parameter that has elements in the arguments. */
randd_status rd_arguments_take_elements(const rd_binding *binding, rd_error *error);

/* The error of arguments that the dtype cannot serve, for this reason. */
randd_status rd_arguments_refuse_all(const rd_binding *binding, const char *reason,
                                     rd_error *error);
/* The error of a choice that was not accepted. */
randd_status rd_arguments_refuse(const rd_binding *binding, const rd_choice *choice,
                                 rd_error *error);

#endif
