/* File formats: each lays out a source as an output. None knows of generators or HTTP. */
#ifndef MM_FORMATS_FORMAT_H
#define MM_FORMATS_FORMAT_H

#include "formats/output.h"
#include "request/request.h"

/* The least that this request's format spends on a vertex and a triangle, whatever the mesh. */
struct mm_output_limit mm_format_limit(const struct mm_request *request, uint64_t max_bytes);

/* Lays out a prepared source, at once or by adding stages to `work`; refuses an output over
 * source->limit. Allocates from work->memory. The request and source outlive the output. */
bool mm_format_plan(const struct mm_request *request, const struct mm_source *source,
                    struct mm_output *output, struct mm_work *work, struct mm_error *err);

#endif
