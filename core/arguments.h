/* Matches a request's parameters to its distribution's, and checks them against their bounds. */
#ifndef RD_CORE_ARGUMENTS_H
#define RD_CORE_ARGUMENTS_H

#include "core/plan.h"

/* Fills plan->arguments. Array elements are left to rd_arguments_check_arrays. */
randd_status rd_arguments_resolve(rd_plan *plan, const randd_request *request, rd_error *error);
randd_status rd_arguments_check_arrays(const rd_plan *plan, rd_error *error);

#endif
