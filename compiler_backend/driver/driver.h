/*
 * Runs one C compiler command with tracing.
 *
 * For C that a person wrote, the command first runs exactly as given. That alone gives the
 * diagnostics, the dependency files and the exit status, so they cannot differ. Files that allocate
 * are then preprocessed, rewritten and compiled again, in silence, over the same output. Generated
 * C has no macros that hide an allocation and no reader for its warnings, so it is rewritten as it
 * is and compiled once. If a traced command fails, the untouched one has the last word, and a
 * command that might be misread is only run untouched.
 */
#ifndef GCLIFE_DRIVER_H
#define GCLIFE_DRIVER_H

#include "hosts/host.h"

struct driver_result {
	int wait_status;
	GString *diagnostics; /* the compiler's, where they were held back */
	GPtrArray *warnings;  /* ours */
};

/* `program` is the compiler, perhaps with first arguments. False if it cannot be run. */
bool driver_run(const struct host *host, enum traced what, char *const *program,
                char *const *arguments, struct driver_result *result, GError **error);
void driver_result_clear(struct driver_result *result);

#endif
