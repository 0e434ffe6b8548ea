#include "last_stack.h"

#include "base/threads.h"
#include "unwinder.h"

enum { MOST_FRAMES = 1024 };

struct known_frame {
	const uintptr_t *stack;
	const uintptr_t *pointer; /* null unless the frame is found by it */
	uintptr_t address;
	uint64_t hash; /* of the stack up to here */
};

/* From the outermost on. The first is no frame, and lies above all. */
struct last_stack {
	uint32_t era;
	uint32_t entry; /* for stack_site() */
	struct known_frame *top;
	struct known_frame frames[1 + MOST_FRAMES], fresh[MOST_FRAMES];
};

static THREAD_LOCAL struct last_stack *own;

/*
 * From this frame outwards, the first that has changed. Each address that matches proves where the
 * next one lies, so nothing is read that a walk would not read.
 */
static inline struct known_frame *first_changed(struct known_frame *frame,
                                                const struct known_frame *end)
{
	while (frame != end && frame->stack[-1] == frame->address)
		frame--;
	return frame;
}

/* Brings the last stack up to date. False if a frame has no rule, or there are too many. */
static inline __attribute__((always_inline)) bool follow(struct last_stack *last,
                                                         struct return_frame frame)
{
	struct known_frame *kept = last->era == site_era() ? last->top : last->frames,
	                   *fresh = last->fresh;
	for (unsigned rule;;) {
		while (kept->stack < frame.stack)
			kept--;
		if (kept->stack == frame.stack && kept->address == frame.address &&
		    (!kept->pointer || kept->pointer == frame.pointer)) {
			struct known_frame *changed = first_changed(kept - 1, last->frames);
			if (changed == last->frames)
				break;
			kept = changed - 1;
		}
		if (fresh == last->fresh + MOST_FRAMES || !unwind_find_rule(frame.address, &rule))
			return false;
		fresh->stack = frame.stack;
		fresh->pointer = rule >> SAVE_BITS ? NULL : frame.pointer;
		fresh++->address = frame.address;
		if (rule >> SAVE_BITS == OUTERMOST) {
			kept = last->frames;
			break;
		}
		if (!unwind_step(&frame, rule))
			return false;
	}
	if (kept - last->frames + (fresh - last->fresh) > MOST_FRAMES)
		return false;
	for (uint64_t hash = kept->hash; fresh-- != last->fresh;) {
		hash = stack_hash_step(hash, fresh->address);
		*++kept = (struct known_frame){fresh->stack, fresh->pointer, fresh->address, hash};
	}
	last->top = kept;
	last->era = site_era();
	return true;
}

static inline __attribute__((always_inline)) bool find_hash(const struct origin *origin,
                                                            uint64_t *hash)
{
	struct last_stack *last = own;
	if (!last || !follow(last, unwind_first_frame(origin->frame)))
		return false;
	*hash = site_hash(last->top->hash, origin_key(origin));
	return true;
}

uint32_t last_stack_site(const struct origin *origin)
{
	uint64_t hash;
	return find_hash(origin, &hash) ? stack_site(hash, &own->entry) : STACK_NO_SITE;
}

static void adopt(void)
{
	struct thread *thread = threads_join();
	if (thread && !thread->last_stack)
		thread->last_stack = memory_keep(sizeof *own);
	if ((own = thread ? thread->last_stack : NULL))
		(own->top = own->frames)->stack = (const uintptr_t *)UINTPTR_MAX;
}

/* The site's own hash is another where its stack was cut short, or began within libgc. */
void last_stack_learn(const struct origin *origin, const struct site *site)
{
	uint64_t hash;
	if (!own)
		adopt();
	if (find_hash(origin, &hash))
		stack_set_site(hash, site->number);
}

void last_stack_thread_ends(void)
{
	own = NULL;
}
