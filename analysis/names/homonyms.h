/*
 * Tells apart homonyms: different things that share a name. Each thing is entered with its home. A
 * name that only one thing has is shown as it is. Otherwise each thing gets the shortest prefix
 * that tells it from the others: the end of its source file's path, its function, its module, or at
 * worst a number.
 */
#ifndef GCLIFE_HOMONYMS_H
#define GCLIFE_HOMONYMS_H

#include "home.h"

/* Only names of one kind can collide. */
enum name_kind {
	NAME_TYPE,
	NAME_PLACE,         /* file:line */
	NAME_LABEL,         /* function (file:line) */
	NAME_FUNCTION,      /* in a stack */
	NAME_SITE_FUNCTION, /* that a site lies in */
	NAME_CALL,          /* module:function/arity */
	NAME_VARIABLE,
	NAME_KINDS
};

struct plain_name {
	enum name_kind kind;
	const char *text;
	/*
	 * The range of `text` that names a file, which a longer path can replace. If the range is
	 * empty, the prefix and a colon go before the text.
	 */
	size_t file_start, file_end;
};

/* The result lasts as long as the model, and is the same for the same name and home. */
struct homonym *homonyms_enter(struct model *model, struct plain_name name,
                               const struct home *home);
/* Returns the name to show, from model_text(). It may change when another thing is entered. */
const char *homonym_name(struct homonym *homonym);
/* Returns a shown name without its prefix. The argument must come from model_text(). */
const char *homonyms_plain(const struct model *model, const char *shown);
/* Returns how many things were entered under a name that was already in use. */
unsigned homonyms_collisions(const struct model *model);
/* Returns whether `given` is the name with a prefix that fits the home, even an unneeded prefix. */
bool name_fits_home(const char *given, struct plain_name name, const struct home *home);

/* Like name_fits_home(), for a thing that has been entered. */
bool homonym_fits(const struct homonym *homonym, const char *given);

#endif
