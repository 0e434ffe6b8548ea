/* The tools' side of the control channel. control.h says how it works. */
#ifndef GCLIFE_CONTROL_CLIENT_H
#define GCLIFE_CONTROL_CLIENT_H

#include "control.h"

#include <glib.h>

/* The texts of a row are valid UTF-8. */
struct control_row {
	struct control_reply figures;
	char *module, *name, *file;
};

struct control_answer {
	GArray *rows;
	int64_t result; /* a count, or a negative error code */
	char *reason;
};

/* Fails if the process gave no complete answer. The caller must clear the answer either way. */
bool control_ask(pid_t pid, const struct control_request *request, struct control_answer *answer,
                 GError **error);
void control_answer_clear(struct control_answer *answer);

#endif
