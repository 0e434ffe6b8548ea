/*
 * Hands out the objects of a batch one at a time.
 *
 * An interpreter takes a list of objects from libgc, and then takes each object from that list
 * unseen. To learn the line of each, the hook returns a list of one object, and keeps the rest
 * here. libgc is still asked for the same batches at the same moments, so the heap is that of the
 * untraced run.
 *
 * The kept objects are no roots. They are marked at the end of each marking, as libgc marks its own
 * free lists. If a collection passes without that, they are forgotten, and libgc reclaims them.
 */
#ifndef GCLIFE_BATCHES_H
#define GCLIFE_BATCHES_H

#include "base/threads.h"
#include "libgc.h"

/* GC_malloc_many() rounds sizes by itself, so its batches are a kind of their own here. */
enum { BATCH_OF_MALLOC_MANY = GC_I_NORMAL + 1, BATCH_KINDS, BATCH_LARGEST = 256 };

struct batches {
	volatile GC_word collection; /* the latest one that the lists are known to have survived */
	void *volatile lists[BATCH_KINDS][BATCH_LARGEST / sizeof(void *) + 1];
	/* With --sample, how many bytes each list hands out before one is sampled, or 0 at first.
	 */
	int64_t gaps[BATCH_KINDS][BATCH_LARGEST / sizeof(void *) + 1];
};

extern HIDDEN THREAD_LOCAL struct batches *batches_own;

static inline bool batches_can_keep(size_t size, int kind)
{
	return size <= BATCH_LARGEST && size % sizeof(void *) == 0 && (unsigned)kind < BATCH_KINDS;
}

/*
 * Returns a list of one object, or null if none is kept. batches_can_keep() must hold. The object's
 * address is loaded before the test, so a collection after the test finds it in a register.
 */
static inline void *batches_take(size_t size, int kind)
{
	struct batches *own = batches_own;
	if (!LIKELY(own))
		return NULL;
	void *volatile *list = &own->lists[kind][size / sizeof(void *)];
	void *object = *list;
	if (!LIKELY(object && own->collection == libgc.GC_get_gc_no()))
		return NULL;
	*list = GC_NEXT(object);
	*(void *volatile *)object = NULL;
	return object;
}

/*
 * Appends up to `most` more of the kept objects to a list of one, and returns how many. libgc must
 * scan objects of this kind, so that the links keep them alive meanwhile.
 */
size_t batches_take_more(size_t size, int kind, void *first, size_t most);
/* Gives this thread its lists. Returns false if memory ran out. It needs the records lock. */
bool batches_adopt(void);
void batches_thread_ends(void);
/*
 * Keeps all objects of a new batch but the first. The batch must still lie where the program keeps
 * it alive, and batches_adopt() must have succeeded.
 */
void batches_keep(size_t size, int kind, void *batch);
/* Call this at the end of marking, while the world is stopped. */
void batches_mark(void);

#endif
