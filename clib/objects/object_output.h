/*
 * Writes the births, deaths, frees and resizes of objects, as packed events, plain events or both,
 * as the sessions ask. Every function needs the records lock.
 */
#ifndef GCLIFE_OBJECT_OUTPUT_H
#define GCLIFE_OBJECT_OUTPUT_H

#include "ledger.h"

/* The thread, time and tag that a group of births share. */
struct maker {
	uint32_t thread;
	uint64_t time;
	const char *tag;
};

/* Writes `count` births with consecutive ids. `count` must not exceed LOG_CAPACITY. */
void object_output_births(const detail_t *details, size_t count, uint64_t first_id,
                          const struct maker *maker);
/* object_output_died() buffers deaths, and object_output_deaths() writes the buffer. */
ledger_report object_output_died;
void object_output_deaths(void);
void object_output_freed(uint64_t id, const detail_t *detail);
/* The same without a cancellation point. It returns false if that is not possible. */
bool object_output_freed_quickly(uint64_t id);
/* Writes a free for each address that log_free() set to 0. The births must be written first. */
void object_output_freed_early(const uintptr_t *addresses, size_t count, uint64_t first_id,
                               uint64_t time);
/* Writes that an object was resized in place, and updates `detail` unless that is null. */
void object_output_resized(uint64_t id, detail_t *detail, size_t size);

#endif
