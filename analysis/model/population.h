/* The objects of one process that are born and not yet gone. It books each fate in the tallies. */
#ifndef GCLIFE_POPULATION_H
#define GCLIFE_POPULATION_H

#include "model.h"

/* Objects that are alike, with consecutive ids. */
struct births {
	uint64_t first_id, count;
	uint64_t size, time;
	struct site *site;
	struct thread *thread;
	struct tag *tag; /* if there is one, they are booked under it instead of their thread */
};

/* What became of some objects that were born alike. */
struct fate {
	enum outcome { FATE_DIED, FATE_FREED, FATE_ALIVE, FATE_RESIZED } outcome;
	struct site *site;
	uint64_t first_id, members; /* a bit for each, by its distance from that id */
	uint64_t size;              /* of each, as it is now */
	uint64_t birth, time;
	double count, bytes; /* scaled up if they were sampled; of a resize, the change in bytes */
};

struct population *population_new(struct process *process, struct timeline *uncollected);
void population_free(struct population *population);

/* What contradicts earlier records is left out, and counted in process->contradictions. */
void population_add(struct population *population, const struct births *births);
/* Found dead by the latest collection. */
void population_died(struct population *population, uint64_t first_id, uint64_t count);
void population_freed(struct population *population, uint64_t id, uint64_t time);
void population_resized(struct population *population, uint64_t id, uint64_t size);
void population_collected(struct population *population, struct collection collection);
/* The latest collection's deaths are all in. */
void population_swept(struct population *population);
/* A stop of the world that ended no collection. */
void population_paused(struct population *population, uint64_t time, uint64_t length);
/* How many objects each sampled one stands for: the inverse of its chance, or 0 out of focus. */
double population_weight(struct site *site, uint64_t size);
/* The site and size of an object that is not gone; false if there is none. Quickest by rising id.
 */
bool population_look_up(struct population *population, uint64_t id, struct site **site,
                        uint64_t *size);
/* Books the rest as alive, and empties the population. */
void population_close(struct population *population);

#endif
