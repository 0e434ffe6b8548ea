/* The results of why_new(), for the code that formats or analyses them. */
#ifndef GCLIFE_ANSWER_H
#define GCLIFE_ANSWER_H

#include "choice.h"
#include "holders.h"
#include "steps.h"

struct why {
	struct model *model;
	struct symbols *symbols;
	struct why_choice choice;
	const char *type;
	const struct language *language; /* of all the chosen processes, or else the unknown one */
	struct steps steps;
	struct holder_tree *tree;
	struct holders *holders; /* owned by the tree */
	GPtrArray *owners;       /* of each snapshot, for the steps that refer to them */
	GPtrArray *chosen;
	GPtrArray *problems, *notes; /* the model's, followed by those about the snapshots */
};

struct answer {
	const char *type; /* may be null */
	GPtrArray *paths; /* the last step of each, most bytes first */
	uint64_t objects, bytes;
};

/* Selects the paths to a type. The caller frees the result's `paths`. */
struct answer why_answer(const struct why *why, const char *type);
bool why_is_at_exit(const struct why *why);
/* Returns a new array of a path's steps, starting at the root. */
GPtrArray *path_steps(const struct step *last);
/* Returns null unless the path is suspect. */
const struct cause *path_cause(const struct step *last);
/* Returns the container whose spare capacity the path goes through, or 0. */
enum heap_container path_container(const struct step *last);
/* Returns a sentence that says what to do about a suspect pointer. */
const char *cause_cure(const struct why *why, const struct cause *cause);

/* why_text.c */

/* Returns a new string that explains a suspect pointer and gives its cure. */
char *cause_sentence(const struct why *why, const struct cause *cause);

/* Appends the parent's fields that lead to a step, such as `.left, .right`. */
void step_append_fields(GString *text, const struct step *step);

/* heading.c */

/* Appends when the snapshot was taken, such as `at the exit of server (process 7)`. */
void why_append_moment(GString *text, const struct why *why);
/* Appends the problems and the notes. */
void why_append_caveats(GString *text, const struct why *why);
/* Appends those, and then what was asked about, how much of it was alive, and when. */
void why_append_heading(GString *text, const struct why *why, struct amount asked);
/* Returns an object with the keys `complete`, `problems`, `notes` and `snapshots`. */
json_t *why_heading_json(const struct why *why);

#endif
