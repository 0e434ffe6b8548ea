#include "stack_tree.h"

#include "base/threads.h"
#include "unwinder.h"

enum { MOST_FRAMES = 1024, MOST_NODES = 1 << 22 };

/* A frame below its parent. A leaf stands for an allocation's key instead. It is never changed but
 * to add. */
struct stack_node {
	uintptr_t word;
	struct stack_node *_Atomic children;
	struct stack_node *_Atomic siblings[2]; /* by the next bit of the word's hash */
};

struct leaf {
	struct stack_node node;
	const struct site *site;
};

struct known_frame {
	const uintptr_t *stack, *pointer;
	uintptr_t address;
	struct stack_node *node;
};

/* A thread's last stack, from the outermost frame on. The first `known` have their nodes. */
struct last_stack {
	uint32_t era, depth, known;
	const void *missed; /* the frame of the hook that found no site for all of it */
	struct known_frame frames[MOST_FRAMES], fresh[MOST_FRAMES];
};

static struct stack_node root;
static _Atomic uint32_t era; /* of the sites that the tree has */
static size_t node_count;
static THREAD_LOCAL struct last_stack *last;

static inline struct stack_node *_Atomic *link_for(struct stack_node *parent, uintptr_t word)
{
	struct stack_node *_Atomic *link = &parent->children, *node;
	for (uint64_t bits = word * 0x9e3779b97f4a7c15;
	     (node = atomic_load_explicit(link, memory_order_acquire)) && node->word != word;
	     bits <<= 1)
		link = &node->siblings[bits >> 63];
	return link;
}

static inline struct stack_node *child_of(struct stack_node *parent, uintptr_t word)
{
	struct stack_node *child =
	        atomic_load_explicit(link_for(parent, word), memory_order_acquire);
	return child && child->word == word ? child : NULL;
}

/* No address has the highest bit. */
static inline uintptr_t word_of(struct site_key key)
{
	return site_key_word(key) | ~(UINTPTR_MAX >> 1);
}

/*
 * Of the outermost so many frames, how many reach in to the innermost that has changed; 0 if none
 * has. Each address that matches proves where the next one lies, so nothing is read that a walk
 * would not read.
 */
static inline uint32_t first_changed(uint32_t count)
{
	while (count && last->frames[count - 1].stack[-1] == last->frames[count - 1].address)
		count--;
	return count;
}

/* Brings the last stack up to date. False if a frame has no rule, or there are too many. */
static inline bool follow(struct return_frame frame)
{
	uint32_t kept = last->depth, fresh = 0;
	for (unsigned rule;;) {
		while (kept && last->frames[kept - 1].stack < frame.stack)
			kept--;
		const struct known_frame *same = &last->frames[kept ? kept - 1 : 0];
		if (kept && same->stack == frame.stack && same->address == frame.address &&
		    (!same->pointer || same->pointer == frame.pointer)) {
			const uint32_t changed = first_changed(kept);
			if (!changed)
				break;
			kept = changed - 1;
		}
		if (fresh == MOST_FRAMES || !unwind_find_rule(frame.address, &rule))
			return false;
		last->fresh[fresh++] = (struct known_frame){
		        frame.stack, rule >> SAVE_BITS ? NULL : frame.pointer, frame.address, NULL};
		if (rule >> SAVE_BITS == OUTERMOST) {
			kept = 0;
			break;
		}
		if (!unwind_step(&frame, rule))
			return false;
	}
	if (kept + fresh > MOST_FRAMES)
		return false;
	last->known = last->known < kept ? last->known : kept;
	for (last->depth = kept; fresh;)
		last->frames[last->depth++] = last->fresh[--fresh];
	return true;
}

static inline struct stack_node *innermost_known(void)
{
	return last->known ? last->frames[last->known - 1].node : &root;
}

const struct site *stack_tree_find(const struct origin *origin)
{
	const uint32_t now = site_era();
	if (!last)
		return NULL;
	last->missed = NULL;
	if (last->era != now)
		last->depth = last->known = 0;
	last->era = now;
	if (!follow(unwind_first_frame(origin->frame)))
		return NULL;
	last->missed = origin->frame;
	if (PEEK(era) != now)
		return NULL;
	struct stack_node *node = innermost_known();
	while (last->known < last->depth &&
	       (node = child_of(node, last->frames[last->known].address)))
		last->frames[last->known++].node = node;
	const struct leaf *leaf =
	        node ? (const void *)child_of(node, word_of(origin_key(origin))) : NULL;
	if (!leaf || !site_has_key(leaf->site, origin_key(origin)))
		return NULL;
	last->missed = NULL;
	return leaf->site;
}

/* With a site, it is a leaf. Null without memory. */
static struct stack_node *add_child(struct stack_node *parent, uintptr_t word,
                                    const struct site *site)
{
	struct stack_node *_Atomic *link = link_for(parent, word), *node = *link;
	if (node || node_count == MOST_NODES ||
	    !(node = memory_keep(site ? sizeof(struct leaf) : sizeof *node)))
		return node;
	node_count++;
	node->word = word;
	if (site)
		((struct leaf *)node)->site = site;
	atomic_store_explicit(link, node, memory_order_release);
	return node;
}

static void adopt(void)
{
	struct thread *thread = threads_join();
	if (thread && !thread->last_stack)
		thread->last_stack = memory_keep(sizeof *last);
	if ((last = thread ? thread->last_stack : NULL))
		last->depth = last->known = 0;
}

void stack_tree_add(const struct origin *origin, const struct site *site)
{
	if (!last)
		adopt();
	if (era != site_era()) {
		root.children = NULL;
		era = site_era();
	}
	if (!last || last->missed != origin->frame || last->era != era)
		return;
	last->missed = NULL;
	struct stack_node *node = innermost_known();
	while (last->known < last->depth &&
	       (node = add_child(node, last->frames[last->known].address, NULL)))
		last->frames[last->known++].node = node;
	if (node)
		add_child(node, word_of(origin_key(origin)), site);
}

void stack_tree_thread_ends(void)
{
	last = NULL;
}
