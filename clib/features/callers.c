#include "callers.h"

#include "roles.h"
#include "unwinder.h"

/* An entry is one word: a return address, its role, and unless that is ROLE_OWN, its frame's rule.
 */
enum { CACHE_BITS = 14, ADDRESS_SHIFT = ROLE_BITS + RULE_BITS };

static _Atomic uint64_t cache[1 << CACHE_BITS];

static _Atomic uint64_t *slots_of(uintptr_t address)
{
	return &cache[(address * 0x9e3779b97f4a7c15) >> (65 - CACHE_BITS) << 1];
}

/* 0 if there is none. */
static inline uint64_t entry_of(uintptr_t address)
{
	_Atomic uint64_t *slots = slots_of(address);
	uint64_t entry = PEEK(slots[0]);
	return LIKELY(entry >> ADDRESS_SHIFT == address) ||
	                       (entry = PEEK(slots[1])) >> ADDRESS_SHIFT == address
	               ? entry
	               : 0;
}

static enum role role_in(uint64_t entry)
{
	return entry >> RULE_BITS & ROLE_MASK;
}

static bool is_known_as_own(uintptr_t address)
{
	return role_in(entry_of(address)) == ROLE_OWN;
}

/* Where the user has no frame, the site is the first that is no wrapper. Null if more must be
 * known. */
static inline const void *find_cached(const struct origin *origin)
{
	struct return_frame frame = unwind_first_frame(origin->frame);
	uintptr_t library = 0;
	for (int depth = 0; depth < MAX_STACK_DEPTH; depth++) {
		const uint64_t entry = entry_of(frame.address);
		const unsigned rule = entry & ((1U << RULE_BITS) - 1);
		if (role_in(entry) == ROLE_OWN)
			return (const void *)frame.address;
		library = !library && role_in(entry) == ROLE_LIBRARY ? frame.address : library;
		if (rule >> SAVE_BITS == OUTERMOST)
			break;
		if (!entry || !unwind_step(&frame, rule))
			return NULL;
	}
	return library ? (const void *)library : origin->caller;
}

const struct site *callers_cached_site(const char *type, const struct gclife_site *inner,
                                       const void *caller, const uintptr_t *frame)
{
	struct origin origin = {NULL, type, inner, caller, frame, NULL};
	return (origin.own = find_cached(&origin)) ? site_cached(&origin) : NULL;
}

static enum role learn(uintptr_t address)
{
	const enum role known = role_in(entry_of(address)), role = known ? known : role_of(address);
	_Atomic uint64_t *slots = slots_of(address);
	unsigned rule = 0;
	if (!known && role && !(address >> (64 - ADDRESS_SHIFT)) &&
	    (role == ROLE_OWN || unwind_find_rule(address, &rule))) {
		POKE(slots[1], PEEK(slots[0]));
		POKE(slots[0],
		     (uint64_t)address << ADDRESS_SHIFT | (uint64_t)role << RULE_BITS | rule);
	}
	return role;
}

/* Null if a role is not known yet. */
static const void *find_among(const struct stack_capture *capture, const void *caller)
{
	uintptr_t library = 0;
	for (uint32_t i = 0; i < capture->depth; i++) {
		const enum role role = learn(capture->frames[i]);
		if (role == ROLE_OWN || role == ROLE_UNKNOWN)
			return role == ROLE_OWN ? (const void *)capture->frames[i] : NULL;
		library = !library && role == ROLE_LIBRARY ? capture->frames[i] : library;
	}
	return library ? (const void *)library : caller;
}

void callers_find(struct origin *origin, struct stack_capture *undecided)
{
	undecided->depth = 0;
	if (learn((uintptr_t)origin->caller) == ROLE_OWN || (origin->own = find_cached(origin)))
		return;
	unwind_stack_from(undecided, origin->frame, is_known_as_own);
	if ((origin->own = find_among(undecided, origin->caller)))
		undecided->depth = 0;
}

void callers_forget_all(void)
{
	roles_forget_all();
	for (size_t i = 0; i < sizeof cache / sizeof *cache; i++)
		if (PEEK(cache[i]))
			POKE(cache[i], 0);
}
