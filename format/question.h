/*
 * A process asks its recorder whose code a return address lies in, which takes the file's symbols
 * and debug information. There is one question at a time, in the head of the ring.
 *
 * A process may be stopped or killed while it writes its question, and the recorder then frees the
 * place for others. So two questions can be mixed. That does no harm, because an answer carries the
 * key of what the recorder has really read.
 */
#ifndef GCLIFE_QUESTION_H
#define GCLIFE_QUESTION_H

#include "shorten.h"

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
enum { MAX_BUILD_ID = 64 }; /* bytes */

struct question {
	_Atomic uint32_t state;
	_Atomic uint64_t answer; /* the key of the last one that was answered, plus the role */
	uint64_t key;            /* by which a process knows a question that has stalled */
	uint64_t address;        /* as the file has it */
	uint64_t digest;         /* of a file without a build id */
	char build_id[2 * MAX_BUILD_ID + 1];
	char path[PATH_MAX];
};

/* A hash of a question, with room for a role. */
static inline uint64_t question_key(const char *path, const char *build_id, uint64_t digest,
                                    uint64_t address)
{
	const uint64_t words[] = {shorten_hash(path), shorten_hash(build_id), digest, address};
	uint64_t hash = 0;
	for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
		hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return hash << ROLE_BITS;
}

#endif
