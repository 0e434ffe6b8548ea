/* The pieces of instrumentation that the rewriter puts around text which is already there. */
#ifndef GCLIFE_EMIT_PRIVATE_H
#define GCLIFE_EMIT_PRIVATE_H

#include "gclife-emit.h"

#include <glib.h>

/* With this defined, gclife.h declares the function that the epilogue defines. */
#define EMIT_SITES_MACRO "GCLIFE_SITES"
/* And with this, what the scope notes need. */
#define EMIT_SCOPES_MACRO "GCLIFE_SCOPES"
/* A statement, for the entry of the function that runs a host's finalizers. */
#define EMIT_KEEP_SCOPE "GCLIFE_KEEP_SCOPE"

/* So many of the link flags name the library. The rest give its run path. */
enum { EMIT_LIBRARY_FLAGS = 4 };

/* Each opens a parenthesis, for the caller to close after an argument ... */
const char *emit_size_opening(struct gclife_emitter *emitter, unsigned site);
const char *emit_pointer_opening(struct gclife_emitter *emitter, unsigned site);
/* ... or after a call, which the note in it precedes. */
const char *emit_call_opening(struct gclife_emitter *emitter, const char *note);

/* Notes, as expressions. gclife.h says what each means. */
const char *emit_site_note(struct gclife_emitter *emitter, unsigned site);
const char *emit_scope_note(struct gclife_emitter *emitter, unsigned site);
const char *emit_claim_note(struct gclife_emitter *emitter, unsigned otherwise);
const char *emit_type_note(struct gclife_emitter *emitter, const char *expression);

#endif
