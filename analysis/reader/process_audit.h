/* The problems and notes that a single process's records give. audit.c has those of the whole. */
#ifndef GCLIFE_PROCESS_AUDIT_H
#define GCLIFE_PROCESS_AUDIT_H

#include "model/model.h"

/* Names each libgc that is too old. */
void process_audit_libgc(struct model *model);
/* All the rest. Processes that share a fault get one sentence. */
void process_audit(struct model *model);

#endif
