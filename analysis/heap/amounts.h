/* Lists of named amounts of objects. */
#ifndef GCLIFE_AMOUNTS_H
#define GCLIFE_AMOUNTS_H

#include <glib.h>
#include <stdint.h>

/* The name comes from model_text(), so equal names have the same address. */
struct amount {
	const char *name;
	uint64_t objects, bytes;
};

/* Adds up the amounts of an array that have the same name, and sorts them with most bytes first. */
void amounts_merge(GArray *amounts);

#endif
