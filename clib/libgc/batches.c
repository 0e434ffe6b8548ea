#include "batches.h"

THREAD_LOCAL struct batches *batches_own;

enum { LISTS = sizeof((struct batches *)0)->lists[0] / sizeof(void *) };

/* A new thread goes on with the objects that the entry's previous thread has left. */
bool batches_adopt(void)
{
	struct thread *thread = threads_join();
	if (thread && !thread->batches)
		thread->batches = memory_keep(sizeof *batches_own);
	batches_own = thread ? thread->batches : NULL;
	return batches_own;
}

void batches_thread_ends(void)
{
	batches_own = NULL;
}

/*
 * A collection may come between any two of these steps. At worst it makes `collection` too old, and
 * the lists are then forgotten.
 */
void batches_keep(size_t size, int kind, void *batch)
{
	struct batches *own = batches_own;
	const GC_word now = libgc.GC_get_gc_no();
	if (own->collection != now) {
		for (int each = 0; each < BATCH_KINDS; each++)
			for (size_t i = 0; i < LISTS; i++)
				own->lists[each][i] = NULL;
		own->collection = now;
	}
	own->lists[kind][size / sizeof(void *)] = GC_NEXT(batch);
	*(void *volatile *)batch = NULL;
}

size_t batches_take_more(size_t size, int kind, void *first, size_t most)
{
	void *volatile *list = &batches_own->lists[kind][size / sizeof(void *)];
	void *volatile head = *list;
	if (!head || !most || batches_own->collection != libgc.GC_get_gc_no())
		return 0;
	void *last = head;
	size_t count = 1;
	for (; count < most && GC_NEXT(last); count++)
		last = GC_NEXT(last);
	*list = GC_NEXT(last);
	*(void *volatile *)last = NULL;
	*(void *volatile *)first = head;
	return count;
}

/* libgc has already counted this collection. */
void batches_mark(void)
{
	const GC_word now = libgc.GC_get_gc_no();
	FOR_EACH_THREAD (thread) {
		struct batches *batches = thread->batches;
		if (!batches || batches->collection + 1 != now)
			continue;
		for (int kind = 0; kind < BATCH_KINDS; kind++)
			for (size_t i = 0; i < LISTS; i++)
				for (void *each = batches->lists[kind][i]; each;
				     each = GC_NEXT(each))
					libgc.GC_set_mark_bit(each);
		batches->collection = now;
	}
}
