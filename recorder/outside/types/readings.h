/* Decides whether an object bears out what a pointer claims of it, and how the object is then read.
 */
#ifndef GCLIFE_OUTSIDE_READINGS_H
#define GCLIFE_OUTSIDE_READINGS_H

#include "claims.h"
#include "naming.h"

/* An object without the header of libgc's debug allocators. */
struct body {
	const uintptr_t *words; /* of a pointer-free object, only the first few may be read */
	size_t size;
	const struct block *block;
};

static inline struct body body_of(struct place place)
{
	const uintptr_t *words = place_words(place);
	const size_t header = place_header_words(place), size = place.block->size;
	return (struct body){words + header,
	                     header ? MIN(words[2], size - header * sizeof *words) : size,
	                     place.block};
}

enum fit {
	FIT_NOT,
	FIT_START, /* The object begins with the layout, but may be more. It gets no name. */
	FIT_ONE,
	FIT_ARRAY,
	FITS
};

struct typed_field {
	size_t word;
	const struct claim *claim;
	/*
	 * What the claim made of the latest target that it was the first for. It makes the same of
	 * any other object of that size and kind whose words from `end` on are zero.
	 */
	struct precedent {
		size_t size, end;
		uint16_t reading;
		uint8_t kind;
		bool has_targets;
	} precedent;
};

/* The pointers of a layout: those before its flexible array, and those of one element of that. */
struct plan {
	GArray *fixed, *repeated;
};

/* A claim that objects bear out in one way. Readings are numbered from FIRST_READING. */
struct reading {
	const struct claim *claim;
	enum fit fit;
	const struct plan *plan; /* null if the layout is unknown */
	bool has_targets;        /* some of its words claim other objects */
};

enum { NO_READING, DISPUTED, FIRST_READING };

struct readings *readings_new(struct layouts *layouts, struct claims *claims);
void readings_free(struct readings *readings);

/*
 * Returns the reading that an object has after one more claim, given the one that it had. The
 * result is DISPUTED if two claims contradict each other.
 */
uint16_t readings_apply(struct readings *readings, uint16_t old, const struct claim *claim,
                        struct body body);
/* Returns the precedent that an object's first reading sets. Its size is 0 if it sets none. */
struct precedent readings_precedent(struct readings *readings, uint16_t number, struct body body);
/* Returns the array of all readings, which moves when readings_apply() adds to it. */
const GArray *readings_all(const struct readings *readings);

#endif
