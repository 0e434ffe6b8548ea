/* What --focus, --hide and --allocator ask for. gclife-report(1) says what each does. */
#ifndef GCLIFE_SELECTION_H
#define GCLIFE_SELECTION_H

#include "symbols/symbols.h"

enum selector { SELECT_FOCUS, SELECT_HIDE, SELECT_ALLOCATOR, SELECTORS };

struct selection {
	struct patterns {
		GStrv texts; /* null if the option was not given */
		GPtrArray *compiled;
		GHashTable *verdicts; /* by the model's text */
		bool has_matched;
	} patterns[SELECTORS];
	symbols_unmangle *unmangle;
	struct symbols *symbols; /* for judging sites while the trace is read; may be null */
	struct units *units;     /* likewise */
	bool lacks_callers;      /* of an allocator */
};

/* Once the texts are set. */
bool selection_compile(struct selection *selection, GError **error);
/* Forgets the model that it was used with, before that is freed. */
void selection_reset(struct selection *selection);
void selection_clear(struct selection *selection);

/* The selection and the text may be null. The text must be the model's. */
bool selection_matches(struct selection *selection, enum selector selector, const char *text);
/* By its function, its source file or its shared library. */
bool selection_matches_location(struct selection *selection, enum selector selector,
                                const struct location *location);
/* Adds what a reader of the figures must know to the model's notes. */
void selection_explain(const struct selection *selection, struct model *model);

#endif
