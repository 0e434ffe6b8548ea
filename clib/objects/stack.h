/*
 * Maps the call stacks of allocations to sites. Each stack is written to the trace once. After that
 * it is known only by a 64-bit hash of its frames and of the allocation's site key. With a million
 * stacks, two hashes collide in about one run in 30 million.
 */
#ifndef GCLIFE_STACK_H
#define GCLIFE_STACK_H

#include "base/runtime.h"

enum { MAX_STACK_DEPTH = 128, STACK_SLOTS_IN_CACHE = 1 << 15 };

struct stack_capture {
	uint32_t depth;
	uint32_t interrupted; /* the innermost frame that a signal interrupted, or 0 */
	bool is_cut;          /* the walk ended before the outermost frame */
	const char *label; /* for site_find(): the site's label if the frames are places, or null */
	uintptr_t frames[MAX_STACK_DEPTH]; /* return addresses, innermost first */
};

#define STACK_NO_SITE UINT32_MAX

struct stack_entry {
	_Atomic uint64_t site_plus_one;
	_Atomic uint64_t rest; /* the hash, XORed with site_plus_one */
};

/*
 * A hash table with open addressing, which threads read without a lock. That is safe because a
 * half-written entry matches no hash.
 */
struct stack_index {
	size_t mask;
	_Atomic uint32_t slots[]; /* entry numbers, from 1; the entries follow this array */
};

extern HIDDEN const struct stack_index *_Atomic stack_index;

/*
 * Frames are hashed from the outermost inwards, so stacks that differ only in their inner frames
 * can reuse the hash of the outer ones.
 */
static inline uint64_t stack_hash_step(uint64_t outer, uintptr_t address)
{
	return hash_mix(outer, address);
}

uint64_t stack_hash(const struct stack_capture *capture);

static inline struct stack_entry *stack_entries(const struct stack_index *index, size_t mask)
{
	return (struct stack_entry *)(index->slots + mask + 1);
}

static inline uint32_t stack_entry_site(const struct stack_entry *entry, uint64_t hash)
{
	const uint64_t site = PEEK(entry->site_plus_one);
	return (PEEK(entry->rest) ^ site) == hash ? (uint32_t)site - 1 : STACK_NO_SITE;
}

/*
 * Returns the number of the site with this hash, or STACK_NO_SITE. `*last` is the entry that the
 * previous lookup found, and is updated. Stacks tend to recur in the order in which they first
 * appeared. So if the table is too large for the processor's cache, the entry after `*last` is
 * tried first.
 */
static inline uint32_t stack_site(uint64_t hash, uint32_t *last)
{
	const struct stack_index *index = atomic_load_explicit(&stack_index, memory_order_acquire);
	const size_t mask = index ? index->mask : 0;
	uint32_t site = STACK_NO_SITE;
	if (!LIKELY(mask))
		return site;
	const struct stack_entry *entries = stack_entries(index, mask);
	if (mask >= STACK_SLOTS_IN_CACHE && *last < mask / 2)
		site = stack_entry_site(&entries[++*last], hash);
	for (size_t slot = hash; site == STACK_NO_SITE && (*last = PEEK(index->slots[slot & mask]));
	     slot++)
		site = stack_entry_site(&entries[*last], hash);
	return site;
}

/* The remaining functions need the records lock. */

/* Maps the hash to the site, unless it is mapped already. Returns false if memory ran out. */
bool stack_set_site(uint64_t hash, uint32_t site);
/* Writes the stack to the trace, and returns its id. Ids start at 1. */
uint32_t stack_write(const struct stack_capture *capture);
void stack_forget_all(void);

#endif
