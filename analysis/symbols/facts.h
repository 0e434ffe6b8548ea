/*
 * A fact is the answer to one question about a program's file, such as which lines an address
 * stands for. It is a row of numbers and texts, and is always held in the form that it has in a
 * trace's file of names. So a reader decodes the same bytes whether a fact comes from the trace or
 * has just been found in the program's file. docs/trace-format.md describes the form.
 */
#ifndef GCLIFE_FACTS_H
#define GCLIFE_FACTS_H

#include "model/model.h"

void fact_put_number(GString *answer, uint64_t number);
/* The text may be null, and may have any bytes. */
void fact_put_text(GString *answer, const char *text);
/* Formats a question, and escapes it as a text is escaped. */
G_GNUC_PRINTF(1, 2) char *fact_question(const char *format, ...);

/* A cursor on an answer. At the answer's end, or if `at` is null, it gives 0 and null. */
struct fact {
	const char *at;
	GHashTable *table; /* the answers that came with this one, by question */
};

static inline bool fact_has_more(const struct fact *fact)
{
	return fact->at && *fact->at;
}

uint64_t fact_take_number(struct fact *fact);
/* The result lasts as long as the model. Unlike with model_text(), it need not be UTF-8. */
const char *fact_take_text(struct fact *fact, struct model *model);

#endif
