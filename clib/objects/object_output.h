/* The records of objects, in each kind of event that is wanted. Needs the records lock. */
#ifndef GCLIFE_OBJECT_OUTPUT_H
#define GCLIFE_OBJECT_OUTPUT_H

#include "ledger.h"

/* Who made some births, and when. */
struct maker {
	uint32_t thread;
	uint64_t time;
	const char *tag;
};

/* At most LOG_CAPACITY. */
void object_output_births(const detail_t *details, size_t count, uint64_t first_id,
                          const struct maker *maker);
/* Deaths are gathered, until the second of these. */
ledger_report object_output_died;
void object_output_deaths(void);
void object_output_freed(uint64_t id, const detail_t *detail);
/* After their births, those with no address. See log_free(). */
void object_output_freed_early(const uintptr_t *addresses, size_t count, uint64_t first_id,
                               uint64_t time);
void object_output_resized(uint64_t id, detail_t *detail, size_t size);

#endif
