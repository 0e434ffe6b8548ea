/* The table of the languages whose objects tell their types. Needs the records lock. */
#ifndef GCLIFE_LANGUAGES_H
#define GCLIFE_LANGUAGES_H

#include "language.h"

/* How the types of one site's objects are read. */
struct typer {
	const struct language *language; /* null if they cannot be read */
	int form;                        /* the result of the language's form_of() */
};

struct typer languages_find_typer(const void *caller);
/* Whether any that the process has shown so far can label. */
bool languages_have_labels(void);
void languages_label(const void *object, labeler *put);

#endif
