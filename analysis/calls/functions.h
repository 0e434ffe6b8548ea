/* Names a process's functions, and knows which of them its patterns asked for. */
#ifndef GCLIFE_FUNCTIONS_H
#define GCLIFE_FUNCTIONS_H

#include "calls.h"

/*
 * Adds a function that the backend described. The runtime has already applied the patterns to it.
 */
void function_define(struct process *process, struct traced_function function,
                     const char *source_mark);
/* Returns a function built with -finstrument-functions. `key` is its id, or else its address. */
const struct traced_function *function_at(struct process *process, uint64_t key, uint64_t address);
/*
 * Returns a function by id. If the trace never described it, it is named after its id, and the
 * trace is marked incomplete.
 */
const struct traced_function *function_numbered(struct process *process, uint32_t id);

/* Records a pattern. The runtime reports a pattern again when more functions match it. */
void pattern_note(struct process *process, struct traced_pattern pattern);
/*
 * Returns the most functions that a pattern matched in one process, or an enum gclife_error, or
 * INT64_MIN if no process set that pattern.
 */
int64_t pattern_matched(const struct model *model, unsigned kind, const char *text);
/* Returns a line for each pattern that matched. */
char *patterns_text(const struct model *model);

/* Returns module:function/arity, as a pattern would name the function. */
char *function_label(const struct traced_function *function);

#endif
