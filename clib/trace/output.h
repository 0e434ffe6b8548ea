/*
 * Writes the records of one process to the trace, from its start to its end, and keeps its totals.
 * All functions need the records lock, unless their comments say otherwise.
 */
#ifndef GCLIFE_OUTPUT_H
#define GCLIFE_OUTPUT_H

#include "base/collection_figures.h"
#include "base/settings.h"
#include "provider.h"

/* Writes the start of a process. Returns false if the sessions' filters reject this process. */
bool output_open(unsigned kinds, uint32_t flags, const char *deaths, uint64_t first_id);
/*
 * A session may leave the event for a process's start disabled, so the output opens without it. But
 * LTTng also turns a starting session's events on one by one, and takes none until all are on. This
 * returns true if the start's event came on before any record was taken. Nothing is written then,
 * and the output must be opened again. It needs no lock.
 */
bool output_opened_too_early(void);
/* Closes the output without writing an end. Nothing more is written until output_open(). */
void output_abandon(void);
/* Writes any pending records, and then the end with the totals. The output stays open. */
void output_end(uint32_t flags, uint64_t lost);
/*
 * Reports a child process that cannot be traced, so that the trace counts as incomplete. This takes
 * no lock, because the locks cannot be trusted in such a child.
 */
void output_stray_process(void);

extern HIDDEN _Atomic uint32_t output_opening;

/*
 * Returns 0 while the output is closed, and a different number after each opening. This function
 * and the next two need no lock.
 */
static inline uint32_t output_epoch(void)
{
	return PEEK(output_opening);
}

bool output_is_open(void);
/* Returns true if `gclife record` wants objects counted, whether or not LTTng receives them. */
bool output_is_metered(void);
/* Returns the kinds of event used for objects, or 0 if the output is open only for calls. */
unsigned output_kinds(void);
/* Returns the first object id of this output. Lower ids were born in the parent of a fork. */
uint64_t output_first_id(void);
uint64_t output_born(void);
uint64_t output_collections(void);

/* Writes a record, or does nothing if the output is closed. */
void output_write(const struct record *record);
/*
 * Writes and counts one free without an atomic operation or a cancellation point, or else returns
 * false. That is possible for nearly all the frees of a busy process under `gclife record`.
 */
bool output_free_quickly(uint64_t id, uint64_t time);
void output_flush(void);
void output_collection(const struct collection *collection);
/* Call it when all the deaths that a collection found have been written. */
void output_sweep_end(void);
/* Records a stop of the world during which libgc did not finish marking. */
void output_pause(uint64_t start, uint64_t length);
/* Adds to the totals, which a reader compares with its own to verify that nothing was lost. */
void output_count(uint64_t born, uint64_t gone, uint64_t check);

#endif
