/* Names a process's functions, and knows which of them its patterns asked for. */
#ifndef GCLIFE_FUNCTIONS_H
#define GCLIFE_FUNCTIONS_H

#include "calls.h"

/* One that the backend described. The runtime has already applied the patterns. */
void function_define(struct process *process, struct traced_function function,
                     const char *source_mark);
/* One of code built with -finstrument-functions. The key is its id, or without one its address. */
const struct traced_function *function_at(struct process *process, uint64_t key, uint64_t address);
/* One that the trace fails to describe gets a name from its id, and makes the trace incomplete. */
const struct traced_function *function_numbered(struct process *process, uint32_t id);

/* The runtime says it again when more functions match. */
void pattern_note(struct process *process, struct traced_pattern pattern);
/* In the process where it matched most; an enum gclife_error; or INT64_MIN if none set it. */
int64_t pattern_matched(const struct model *model, unsigned kind, const char *text);
/* A line for each that matched. */
char *patterns_text(const struct model *model);

/* As a pattern would name it: module:function/arity. */
char *function_label(const struct traced_function *function);

#endif
