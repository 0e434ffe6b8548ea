/* Gives each step of the paths a few examples of its objects' contents, for `why --values`. */
#ifndef GCLIFE_EXAMPLES_H
#define GCLIFE_EXAMPLES_H

#include "walk.h"

#include <jansson.h>

/* Whether the snapshot was taken with --values. */
bool examples_exist(const struct snapshot *snapshot);
/* Adds examples to the steps of a walk. It sets graph->is_damaged if a record makes no sense. */
void examples_find(struct heap_graph *graph, const struct walked *walked,
                   const struct walk_input *input);

/* Returns a new array of the step's examples, as strings. */
json_t *examples_json(const struct step *step);
/* Appends a line for each example of the step. */
void examples_append(GString *text, const struct step *step);

#endif
