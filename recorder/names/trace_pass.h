/*
 * Gives a trace the names that it still lacks, by reading its events. This serves the records that
 * do not pass through the ring. The work is done in a helper process, because babeltrace2 may crash
 * on a trace that is still being written.
 */
#ifndef GCLIFE_TRACE_PASS_H
#define GCLIFE_TRACE_PASS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define LACKS_NAMES "the trace will need the program's files for some of its names"
#define TRACE_PASS_FAILURE LACKS_NAMES ", because they could not all be written"

/* The helper is gclife itself. When it is run under this name, main() calls the function below. */
#define TRACE_PASS_PROGRAM "gclife-names"
int trace_pass_program(char **arguments);

/*
 * Runs the helper on the user's trace, and returns whether it succeeded. It uses the files that the
 * gclife with the id `recorder` holds, and keeps all the trace's names within about `most` bytes.
 * It is ended early if `*stops` becomes true. `stops` may be null.
 */
bool trace_pass_run(const char *trace, pid_t recorder, uint64_t most, const _Atomic bool *stops);
/* Does the same for a dump, which first gets the names that its flight recorder has written. */
bool trace_pass_run_on_dump(const char *trace, pid_t recorder);
/* Copies the file of names that a recorder has open into a trace. */
void trace_pass_copy_names(const char *trace, pid_t recorder);

#endif
