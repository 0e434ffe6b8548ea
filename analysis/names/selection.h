/* The patterns of --focus, --hide and --allocator. gclife-report(1) says what each option does. */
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
	bool lacks_callers;      /* the trace lacks the callers of some allocator */
};

/* Call this after setting the patterns' texts. */
bool selection_compile(struct selection *selection, GError **error);
/* Drops all that refers to the model. Call this before freeing the model. */
void selection_reset(struct selection *selection);
void selection_clear(struct selection *selection);

/* `selection` and `text` may be null. The text must come from model_text(). */
bool selection_matches(struct selection *selection, enum selector selector, const char *text);
/* Matches the location's function, source file and shared library. */
bool selection_matches_location(struct selection *selection, enum selector selector,
                                const struct location *location);
/* Adds notes to the model that say how the selection changes the figures. */
void selection_explain(const struct selection *selection, struct model *model);
/* Whether --hide or --allocator is given. The selection may be null. */
bool selection_prunes(const struct selection *selection);

#endif
