/*
 * A process asks its recorder whose code a return address lies in, which takes the file's symbols
 * and debug information. There is one question at a time, in the head of the ring.
 */
#ifndef GCLIFE_QUESTION_H
#define GCLIFE_QUESTION_H

#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>

enum role {
	ROLE_UNKNOWN,
	ROLE_OWN,      /* the user's */
	ROLE_LIBRARY,  /* the language's standard library */
	ROLE_WRAPPER,  /* a function that hands out memory for whatever its caller wants */
	ROLE_NAMELESS, /* stripped: the user's, unless it is a wrapper that cannot be told */
};

enum { ROLE_BITS = 3, ROLE_MASK = (1 << ROLE_BITS) - 1 };
enum { QUESTION_NONE, QUESTION_BEING_WRITTEN, QUESTION_ASKED };

struct question {
	_Atomic uint32_t state;
	_Atomic uint64_t answer; /* the key of the last one that was answered, plus the role */
	uint64_t key;            /* a hash of the rest, with room for a role */
	uint64_t address;        /* as the file has it */
	char path[PATH_MAX];
};

#endif
