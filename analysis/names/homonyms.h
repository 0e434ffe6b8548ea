/*
 * Keeps apart the things that share a name. Each is entered with its home. A name that only one
 * thing has is shown as it is. Otherwise each gets the shortest prefix that tells it from the
 * others: the end of its source file's path, its function, its module, or at worst a number.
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
	/* The part of the text that names a file, and that a longer path replaces. If the two are
	 * equal, the prefix and a colon go before the text. */
	size_t file_start, file_end;
};

/* The result lasts as long as the model, and is the same for the same name and home. */
struct homonym *homonyms_enter(struct model *model, struct plain_name name,
                               const struct home *home);
/* The name to show, as a text of the model's. It may change when another thing is entered. */
const char *homonym_name(struct homonym *homonym);
/* The name that a shown name was made from, or else that name itself. Both are the model's. */
const char *homonyms_plain(const struct model *model, const char *shown);
/* How many times a second or later thing has been entered under some name. */
unsigned homonyms_collisions(const struct model *model);
/* Whether `given` is the name with a prefix that fits the home, needed in this trace or not. */
bool name_fits_home(const char *given, struct plain_name name, const struct home *home);

/* The same for a thing that has been entered. */
bool homonym_fits(const struct homonym *homonym, const char *given);

#endif
