/* What the declaration of a word says about the object that the word points to. */
#ifndef GCLIFE_CLAIMS_H
#define GCLIFE_CLAIMS_H

#include "layouts.h"

enum claim_kind {
	CLAIM_NO_TYPE, /* The word is a pointer, such as a void *, but says no more. */
	/* The object begins with the layout. It may also be an array, or a larger record. */
	CLAIM_POINTER,
	CLAIM_LINK,    /* The object is a container's node, unless it is the container itself. */
	CLAIM_STORAGE, /* The object is a container's array. */
	CLAIM_HEADER,  /* The object's own first word gives its class. */
};

/* Equal claims are the same structure. */
struct claim {
	enum claim_kind kind;
	struct layout *layout; /* of the object or its elements; may be null if there is a name */
	const char *name;      /* replaces the layout's name; may be null */
	const struct claim *element; /* replaces the claim of each word of an array; may be null */
	const struct claim *other;   /* the next member of a union, or null */
	unsigned number;             /* counts from 0 */
};

struct claims *claims_new(struct layouts *layouts);
void claims_free(struct claims *claims);

/* Returns null unless the word at that offset in a variable or an object is surely a pointer. */
const struct claim *claims_at(struct claims *claims, struct shape *shape, uint64_t offset);
/* Either of the last two may be null. */
const struct claim *claims_of_header(struct claims *claims, struct layout *layout,
                                     const char *name);

#endif
