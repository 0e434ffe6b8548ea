/* Tracks the objects of one process from birth until they are gone, and updates the tallies. */
#ifndef GCLIFE_POPULATION_H
#define GCLIFE_POPULATION_H

#include "model.h"

/* Objects with consecutive ids and the same size, time, site and thread. */
struct births {
	uint64_t first_id, count;
	uint64_t size, time;
	struct site *site;
	struct thread *thread;
	struct tag *tag; /* if set, the objects count for the tag and not the thread */
};

/* What became of some objects from one `struct births`. */
struct fate {
	enum outcome { FATE_DIED, FATE_FREED, FATE_ALIVE, FATE_RESIZED } outcome;
	struct site *site;
	const struct owner *owner;  /* their thread's, or their tag's */
	uint64_t first_id, members; /* bit n stands for the id first_id + n */
	uint64_t size;              /* of each, as it is now */
	uint64_t birth, time;
	double count, bytes; /* scaled up if they were sampled; of a resize, the change in bytes */
};

struct population *population_new(struct process *process, struct timeline *uncollected);
void population_free(struct population *population);

/* These ignore a record that contradicts earlier ones, and count it in process->contradictions. */
void population_add(struct population *population, const struct births *births);
/* The latest collection found these objects dead. */
void population_died(struct population *population, uint64_t first_id, uint64_t count);
void population_freed(struct population *population, uint64_t id, uint64_t time);
void population_resized(struct population *population, uint64_t id, uint64_t size);
void population_collected(struct population *population, struct collection collection);
/* Call this when all the deaths of the latest collection have been read. */
void population_swept(struct population *population);
/* Records a stop of the world that did not end a collection. */
void population_paused(struct population *population, uint64_t time, uint64_t length);
/* Returns how many objects a sampled one stands for, or 0 if --focus leaves its site out. */
double population_weight(struct site *site, uint64_t size);
/*
 * Finds the site and size of an object, or returns false if it is gone. This is fastest when the
 * ids are asked for in rising order.
 */
bool population_look_up(struct population *population, uint64_t id, struct site **site,
                        uint64_t *size);

/* An object that a snapshot has, and whose birth may still come. */
struct awaited {
	uint64_t id, node;
	struct site *site; /* null until the birth has come */
	uint64_t size;
};

/* Whether the birth of an object with this id may still come. */
bool population_may_come(const struct population *population, uint64_t id);
/* Has later births fill in an array of struct awaited, whose ids must rise. It takes a reference.
 */
void population_await(struct population *population, GArray *awaited);

/* Counts the remaining objects as alive, and empties the population. */
void population_close(struct population *population);
/* Transfers the population's own numbers for checkpoint.h, and returns the cohorts that remain. */
struct cohorts *population_transfer(struct population *population, struct tape *tape);

#endif
