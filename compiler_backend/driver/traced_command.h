/* The user's command, changed to compile the instrumented copies and to link the runtime. */
#ifndef GCLIFE_TRACED_COMMAND_H
#define GCLIFE_TRACED_COMMAND_H

#include "cc_source.h"

struct traced_command {
	struct compiler *compiler;
	struct cc_source *sources;
	enum traced what;
	GString *diagnostics; /* see compiler_run() */
};

bool traced_command_links_runtime(const struct traced_command *traced);
/* Whether the traced command differs from the user's. */
bool traced_command_differs(const struct traced_command *traced);
bool traced_command_run(const struct traced_command *traced, GError **error);
/* Call this after a successful run. If that run linked in libgc, this links again to hook it. */
bool traced_command_finish_link(const struct traced_command *traced, GError **error);

#endif
