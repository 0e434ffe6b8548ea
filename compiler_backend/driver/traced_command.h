/* The user's command, with the traced copies in place of its sources and the runtime in its link.
 */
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
/* From the user's own. */
bool traced_command_differs(const struct traced_command *traced);
bool traced_command_run(const struct traced_command *traced, GError **error);
/* After a run that succeeded: if that linked a copy of libgc, links again to hook it. */
bool traced_command_finish_link(const struct traced_command *traced, GError **error);

#endif
