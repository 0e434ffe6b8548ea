/* What the views of why.h show. */
#ifndef GCLIFE_ANSWER_H
#define GCLIFE_ANSWER_H

#include "choice.h"
#include "steps.h"

struct why {
	struct model *model;
	struct symbols *symbols;
	struct why_choice choice;
	const char *type;
	const struct language *language; /* of all the chosen processes, or else the unknown one */
	struct steps steps;
	GPtrArray *chosen;
	GPtrArray *problems, *notes; /* the model's, and then its own */
};

struct answer {
	const char *type; /* may be null */
	GPtrArray *paths; /* their last steps, most bytes first */
	uint64_t objects, bytes;
};

/* Free its paths. */
struct answer why_answer(const struct why *why, const char *type);
bool why_is_at_exit(const struct why *why);
/* From the root on. */
GPtrArray *path_steps(const struct step *last);
/* Null unless the path is suspect. */
const struct cause *path_cause(const struct step *last);
/* Returns a sentence that says what to do about a suspect pointer. */
const char *cause_cure(const struct why *why, const struct cause *cause);

/* why_text.c */

/* Returns a new string that explains a suspect pointer and gives its cure. */
char *cause_sentence(const struct why *why, const struct cause *cause);

/* Those of the step before that lead to it, such as `.left, .right`. */
void step_append_fields(GString *text, const struct step *step);
/* Such as `at the exit of server (process 7)`. */
void why_append_moment(GString *text, const struct why *why);

#endif
