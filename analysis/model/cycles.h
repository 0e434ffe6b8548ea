/* Sums up the objects that finalizer cycles pin, in process->cycles. */
#ifndef GCLIFE_CYCLES_H
#define GCLIFE_CYCLES_H

#include "format/wire.h"
#include "model.h"

/* The rows of a later search replace those of an earlier one. */
void cycles_add(struct process *process, uint64_t search, const struct wire_pinned *rows,
                size_t count);

#endif
