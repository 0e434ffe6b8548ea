/*
 * A process asks its recorder about the role of a return address, that is, whose code the address
 * is in. The answer takes the file's symbols and debug information, which the runtime does not
 * read. The head of the ring has room for one question at a time. A process that has no ring
 * uses the file QUESTION_PATH instead, if a recorder has attached to it.
 *
 * A process may be stopped or killed while it writes its question. The recorder then frees the
 * place for other processes, so two questions can get mixed. That does no harm, because each answer
 * carries the key of the question that the recorder really read.
 */
#ifndef GCLIFE_QUESTION_H
#define GCLIFE_QUESTION_H

#include "shorten.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>

/* The number is the id that the process has in its own pid namespace. */
#define QUESTION_PATH "/dev/shm/gclife-questions-%d"

enum role {
	ROLE_UNKNOWN,
	ROLE_OWN,      /* the user's */
	ROLE_LIBRARY,  /* the language's standard library */
	ROLE_WRAPPER,  /* a function that hands out memory for whatever its caller wants */
	ROLE_NAMELESS, /* stripped code: the user's, or an unrecognised wrapper */
};

enum { ROLE_BITS = 3, ROLE_MASK = (1 << ROLE_BITS) - 1 };
enum { QUESTION_NONE, QUESTION_BEING_WRITTEN, QUESTION_ASKED };
enum { MAX_BUILD_ID = 64 }; /* bytes */

struct question {
	_Atomic uint32_t state;
	_Atomic uint64_t answer; /* the last answered question's key, plus the role */
	/* With ROLE_NAMELESS, addresses that have that role too. See question_check(). */
	_Atomic uint64_t nameless_start, nameless_end, check;
	uint64_t key;     /* lets a process recognise a question that has stalled */
	uint64_t address; /* relative to the file, not to the process */
	uint64_t digest;  /* of a file without a build id */
	char build_id[2 * MAX_BUILD_ID + 1];
	char path[PATH_MAX];
};

static inline uint64_t question_hash(const uint64_t *words, size_t count)
{
	uint64_t hash = 0;
	for (size_t i = 0; i < count; i++) {
		hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return hash;
}

/* A hash of a question. Its lowest ROLE_BITS are 0, to leave room for the answer. */
static inline uint64_t question_key(const char *path, const char *build_id, uint64_t digest,
                                    uint64_t address)
{
	const uint64_t words[] = {shorten_hash(path), shorten_hash(build_id), digest, address};
	return question_hash(words, sizeof words / sizeof *words) << ROLE_BITS;
}

/* The next answer may overwrite a range while it is being read. This hash tells a whole one. */
static inline uint64_t question_check(uint64_t key, uint64_t start, uint64_t end)
{
	const uint64_t words[] = {key, start, end};
	return question_hash(words, sizeof words / sizeof *words);
}

#endif
