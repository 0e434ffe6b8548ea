/* The questions that audit.c asks about a process's calls. */
#ifndef GCLIFE_CALL_AUDIT_H
#define GCLIFE_CALL_AUDIT_H

#include "model/model.h"

bool calls_do_not_add_up(const struct process *process);
/* Bits of enum wire_calls_end, which say why calls were lost or missed. */
uint32_t calls_flags(const struct process *process);
bool calls_were_lost(const struct process *process);
bool calls_were_missed(const struct process *process);
bool calls_were_disordered(const struct process *process);
bool calls_went_too_deep(const struct process *process);
bool calls_lack_threads(const struct process *process);
bool calls_may_be_mismatched(const struct process *process);
bool calls_lack_exits(const struct process *process);

#endif
