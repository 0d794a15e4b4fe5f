/* Writes a whole request as text, in the format that docs/cursors.md specifies. */
#ifndef RD_CLIENT_CURSOR_RECEIPT_TEXT_H
#define RD_CLIENT_CURSOR_RECEIPT_TEXT_H

#include "client/lib/cursor/provenance.h"
#include "core/plan.h"

#define RD_RECEIPT_ENDLESS "count=endless:"
#define RD_RECEIPT_IDS "stream_ids"

/* plan is the request's. The caller frees *text. Errors: NO_MEMORY, those of rd_history_write. */
randd_status rd_receipt_write(const randd_request *request, const rd_plan *plan,
                              const rd_provenance *provenance, char **text, rd_error *error);

#endif
