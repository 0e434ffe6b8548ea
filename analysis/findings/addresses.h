/* Names the user's code among return addresses, and variables by their addresses. */
#ifndef GCLIFE_ADDRESSES_H
#define GCLIFE_ADDRESSES_H

#include "finder.h"
#include "heap/sources.h"

/* Returns a new array with the locations of an array of struct frame, the innermost first. */
GArray *addresses_locate(struct finder *finder, const GArray *frames);
/* Returns the first of the user's locations, or else the first in stripped code, or else null. */
const struct location *addresses_own(const GArray *locations);

/* These return names from model_text(). */

/* Returns `function (file:line)`, or only the function if there is no debug information. */
const char *addresses_label(const struct process *process, const struct location *location);
/* Returns that label for the user's call among the frames, or null if there are no frames. */
const char *addresses_call(struct finder *finder, const struct process *process,
                           const GArray *frames);
/* Returns a variable's name, with a prefix if another variable in the trace has the same. */
const char *addresses_variable(struct sources *sources, const struct process *process,
                               const struct module *module, const struct variable *variable);
/* Returns `the static data of FILE`. */
const char *addresses_static_data(const struct process *process, const struct module *module);

#endif
