/* Sums up the objects that finalizer cycles keep alive, in process->finalizer_cycles. */
#ifndef GCLIFE_FINALIZER_CYCLES_H
#define GCLIFE_FINALIZER_CYCLES_H

#include "format/wire.h"
#include "model.h"

/* The rows of a later search replace those of an earlier one. */
void finalizer_cycles_add(struct process *process, uint64_t search, const struct wire_pinned *rows,
                          size_t count);

#endif
