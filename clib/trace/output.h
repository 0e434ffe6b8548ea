/* One process in the trace, from its start to its end. It needs the records lock, unless it says.
 */
#ifndef GCLIFE_OUTPUT_H
#define GCLIFE_OUTPUT_H

#include "base/settings.h"
#include "provider.h"

/* Begins a process in the trace. False if the sessions' filters want none of this process. */
bool output_open(unsigned kinds, uint32_t flags, const char *deaths, uint64_t first_id);
/* Writes nothing more until the next open. */
void output_abandon(void);
/* Writes what is pending, and the totals. The output stays open. */
void output_end(uint32_t flags, uint64_t lost);
/*
 * For a child that cannot be followed: a process without an end, which marks the trace incomplete.
 * It takes no lock, since none can be trusted there.
 */
void output_stray_process(void);

extern HIDDEN _Atomic uint32_t output_opening;

/* 0 while the output is closed, and another number after each opening. These need no lock. */
static inline uint32_t output_epoch(void)
{
	return PEEK(output_opening);
}

bool output_is_open(void);
/* Whether `gclife record` wants the objects counted, with or without LTTng. */
bool output_is_metered(void);
/* The kinds of event for objects. An output that is open for calls alone has none. */
unsigned output_kinds(void);
/* Earlier objects were born in the parent of a fork. */
uint64_t output_first_id(void);
uint64_t output_born(void);
uint64_t output_collections(void);

/* It does nothing while the output is closed. */
void output_write(const struct record *record);
void output_flush(void);
void output_collection(const struct collection *collection);
/* Once the deaths that it found are all written. */
void output_sweep_end(void);
/* A stop of the world that did not get to the end of the marking. */
void output_pause(uint64_t start, uint64_t length);
/* Adds to the totals, by which a reader knows that it has everything. */
void output_count(uint64_t born, uint64_t gone, uint64_t check);

#endif
