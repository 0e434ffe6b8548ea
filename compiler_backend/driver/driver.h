/*
 * Runs one C compiler command with tracing.
 *
 * For handwritten code, the command first runs exactly as given. The diagnostics, dependency files
 * and exit status come from that run, so tracing cannot change them. Each file that allocates is
 * then preprocessed, rewritten and silently compiled again to the same output. Generated C has no
 * macros that hide allocations, and nobody reads its warnings, so it is rewritten directly and
 * compiled once.
 *
 * If the traced command fails, the original command runs and its result stands. A command that
 * gclife might misread runs only in its original form.
 */
#ifndef GCLIFE_DRIVER_H
#define GCLIFE_DRIVER_H

#include "hosts/host.h"

struct driver_result {
	int wait_status;
	GString *diagnostics; /* the compiler's output that the caller must still print */
	GPtrArray *warnings;  /* gclife's own warnings */
};

/* `program` is the compiler and any leading arguments. False if it cannot be started. */
bool driver_run(const struct host *host, enum traced what, char *const *program,
                char *const *arguments, struct driver_result *result, GError **error);
void driver_result_clear(struct driver_result *result);

#endif
