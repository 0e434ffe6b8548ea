/*
 * Call stacks of allocations. Each is written once, and then known only by a hash of its frames
 * and of the allocation's key. Among a million, two share those 64 bits in one run of 30 million.
 */
#ifndef GCLIFE_STACK_H
#define GCLIFE_STACK_H

#include "base/runtime.h"

enum { MAX_STACK_DEPTH = 128, STACK_SLOTS_IN_CACHE = 1 << 15 };

struct stack_capture {
	uint32_t depth;
	uint32_t interrupted;              /* the innermost frame that a signal interrupted, or 0 */
	bool is_cut;                       /* the walk ended before a frame that has no caller */
	uintptr_t frames[MAX_STACK_DEPTH]; /* return addresses, innermost first */
};

#define STACK_NO_SITE UINT32_MAX

struct stack_entry {
	_Atomic uint64_t site_plus_one;
	_Atomic uint64_t rest; /* of the hash, after an exclusive or with that */
};

/* Threads read it without a lock. An entry that is half written matches no hash. */
struct stack_index {
	size_t mask;
	_Atomic uint32_t slots[]; /* the number of an entry, from 1. The entries follow */
};

extern HIDDEN const struct stack_index *_Atomic stack_index;

/* Frames are taken in from the outermost on, so that stacks which differ at the top share work. */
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
 * The number of a site, or STACK_NO_SITE. Stacks tend to come again in the order in which they
 * first came. So where the slots are too many for the cache, the entry after `last` is tried first.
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

/* The rest need the records lock. */

/* Unless the hash has a site already. False without memory. */
bool stack_set_site(uint64_t hash, uint32_t site);
/* Gives its number, from 1. */
uint32_t stack_write(const struct stack_capture *capture);
void stack_forget_all(void);

#endif
