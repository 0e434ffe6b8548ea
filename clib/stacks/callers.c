#include "callers.h"

#include "known_roles.h"
#include "libgc/stack_bottom.h"
#include "shortcuts.h"
#include "unwinder.h"

/*
 * A cache entry is one word. It has a return address, the address's role, and the unwinding rule of
 * its frame unless the role is ROLE_OWN. The role has two bits. ROLE_NAMELESS is stored as 0, which
 * is free because ROLE_UNKNOWN is never cached.
 */
enum { CACHE_BITS = 14, KEPT_ROLE_MASK = 3, ADDRESS_SHIFT = 2 + RULE_BITS };

static _Atomic uint64_t cache[1 << CACHE_BITS];

static _Atomic uint64_t *slots_of(uintptr_t address)
{
	return &cache[(address * 0x9e3779b97f4a7c15) >> (65 - CACHE_BITS) << 1];
}

/* Returns the cache entry of an address, or 0. */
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
	const enum role role = entry >> RULE_BITS & KEPT_ROLE_MASK;
	return role || !entry ? role : ROLE_NAMELESS;
}

static bool is_known_as_own(uintptr_t address)
{
	return role_in(entry_of(address)) == ROLE_OWN;
}

/*
 * A path has at most this many frames before the user's. They are the innermost ones, because the
 * frame of a constructor or of a container's method may show the type.
 */
enum { PATH_FRAMES = 7 };

struct path_walk {
	uint64_t hash;
	uint32_t depth;
	uintptr_t library;            /* the first frame that is no wrapper */
	struct stack_capture *frames; /* may be null */
};

static inline void put_frame(struct path_walk *path, uintptr_t address)
{
	path->hash = callers_hash(path->hash, address);
	if (path->frames)
		path->frames->frames[path->depth] = address;
	path->depth++;
}

static inline void pass_frame(struct path_walk *path, uintptr_t address, enum role role)
{
	if (path->depth < PATH_FRAMES)
		put_frame(path, address);
	if (!path->library && role == ROLE_LIBRARY)
		path->library = address;
}

/* The hash has its highest bit set, so it differs from every address. */
static inline uintptr_t end_path(struct path_walk *path, uintptr_t site)
{
	put_frame(path, site);
	if (path->frames)
		path->frames->depth = path->depth;
	return path->hash | ~(UINTPTR_MAX >> 1);
}

/*
 * A nameless function may be an `operator new`, each of whose callers makes another class. So the
 * next frame is part of the path too.
 */
static inline uintptr_t end_path_at_nameless(struct path_walk *path, uintptr_t site, uintptr_t next)
{
	put_frame(path, site);
	put_frame(path, next);
	return end_path(path, site);
}

/* If no frame is the user's, the site is the first frame that is not a wrapper. */
static inline uintptr_t end_path_without_own(struct path_walk *path, const void *caller)
{
	return end_path(path, path->library ? path->library : (uintptr_t)caller);
}

static __attribute__((cold)) bool is_no_frame(uintptr_t address)
{
	unsigned rule;
	return unwind_find_rule(address, &rule) && rule >> SAVE_BITS == NO_FRAME;
}

/*
 * On a fiber's stack, a step into another page costs a system call. That is not needed while all
 * frames so far lie in stack_sound_code. The first address is a true return address, so each later
 * one is too, and its frame exists.
 */
#define ALL_IS_READABLE UINTPTR_MAX

static inline struct return_frame first_frame(const struct origin *origin)
{
	struct return_frame frame = unwind_first_frame(origin->frame);
	if (!LIKELY(frame.readable_end == readable_own_stack.end))
		frame.readable_end = ALL_IS_READABLE; /* step() checks this before it reads */
	return frame;
}

/* The steps that a walk has taken: the rule of each frame that it left, and where that led. */
enum { SHORTCUT_STEPS = 3 };

struct trail {
	uint32_t count; /* may exceed SHORTCUT_STEPS */
	uint32_t rules[SHORTCUT_STEPS];
	uintptr_t addresses[SHORTCUT_STEPS];
};

static inline __attribute__((always_inline)) bool step(struct return_frame *frame, unsigned rule,
                                                       struct trail *trail)
{
	if (!LIKELY(frame->readable_end != ALL_IS_READABLE) && !stack_is_sound_code(frame->address))
		frame->readable_end = readable_end_after((uintptr_t)frame->stack);
	if (!unwind_step(frame, rule))
		return false;
	if (trail->count < SHORTCUT_STEPS) {
		trail->rules[trail->count] = rule;
		trail->addresses[trail->count] = frame->address;
	}
	trail->count++;
	return true;
}

/* Returns the hash of the path, or 0 if something about a frame is not cached. */
static inline __attribute__((always_inline)) uintptr_t
find_cached(const struct origin *origin, struct path_walk *path, struct trail *trail)
{
	struct return_frame frame = first_frame(origin);
	for (trail->count = 0; trail->count < MAX_STACK_DEPTH;) {
		const uint64_t entry = entry_of(frame.address);
		const unsigned rule = entry & ((1U << RULE_BITS) - 1);
		if (role_in(entry) == ROLE_OWN)
			return end_path(path, frame.address);
		const uintptr_t address = frame.address;
		if (!entry && (!trail->count || !is_no_frame(address)))
			return 0;
		if (!entry)
			break;
		if (role_in(entry) == ROLE_NAMELESS && unwind_rule_ends(rule))
			return end_path_at_nameless(path, address, 0);
		if (role_in(entry) == ROLE_NAMELESS)
			return step(&frame, rule, trail)
			               ? end_path_at_nameless(path, address, frame.address)
			               : 0;
		pass_frame(path, address, role_in(entry));
		if (unwind_rule_ends(rule))
			break;
		if (!step(&frame, rule, trail))
			return 0;
	}
	return end_path_without_own(path, origin->caller);
}

static void put_shortcuts(const struct origin *origin, const struct trail *trail, uint64_t era,
                          uint32_t site)
{
	uint64_t hash = callers_first_shortcut(origin);
	for (uint32_t i = 0; i < trail->count; i++) {
		shortcut_put(hash, era, SHORTCUT_GOES_ON | trail->rules[i]);
		hash = callers_hash(hash, trail->addresses[i]);
	}
	shortcut_put(hash, era, site);
}

static inline bool is_frame_of_caller(const struct origin *origin)
{
	return unwind_first_frame(origin->frame).address == (uintptr_t)origin->caller;
}

uint32_t callers_walk_to_site(const struct origin *direct)
{
	const uint64_t era = site_era();
	struct origin origin = *direct;
	struct trail trail;
	trail.count = 0;
	if (site_is_unsettled())
		return STACK_NO_SITE;
	const struct site *site = site_cached(direct);
	if (!site && (origin.path = find_cached(direct, &(struct path_walk){0}, &trail)))
		site = site_cached(&origin);
	if (site && trail.count <= SHORTCUT_STEPS && (!origin.path || is_frame_of_caller(direct)))
		put_shortcuts(direct, &trail, era, site->number);
	return site ? site->number : STACK_NO_SITE;
}

static enum role learn(uintptr_t address)
{
	const enum role known = role_in(entry_of(address)),
	                role = known ? known : known_role_of(address);
	unsigned rule = 0;
	if (!known && role && !(address >> (64 - ADDRESS_SHIFT)) &&
	    (role == ROLE_OWN || unwind_find_rule(address, &rule)))
		unwind_put_in_pair(slots_of(address),
		                   (uint64_t)address << ADDRESS_SHIFT |
		                           (uint64_t)(role & KEPT_ROLE_MASK) << RULE_BITS | rule);
	return role;
}

static bool is_passed(enum role role)
{
	return role == ROLE_LIBRARY || role == ROLE_WRAPPER;
}

/* Cuts a captured stack down to the path. Returns its hash, or 0 if a role is not known yet. */
static uintptr_t find_among(struct stack_capture *capture, const void *caller)
{
	uint32_t end = 0;
	enum role role = ROLE_WRAPPER;
	while (end < capture->depth && is_passed(role = learn(capture->frames[end])))
		end++;
	if (role == ROLE_UNKNOWN)
		return 0;
	struct path_walk path = {.frames = capture};
	for (uint32_t i = 0; i < end; i++)
		pass_frame(&path, capture->frames[i], learn(capture->frames[i]));
	if (role == ROLE_NAMELESS)
		return end_path_at_nameless(&path, capture->frames[end],
		                            end + 1 < capture->depth ? capture->frames[end + 1]
		                                                     : 0);
	return role == ROLE_OWN ? end_path(&path, capture->frames[end])
	                        : end_path_without_own(&path, caller);
}

void callers_find(struct origin *origin, bool needs_path, struct stack_capture *frames)
{
	const uintptr_t caller = (uintptr_t)origin->caller;
	const enum role role = learn(caller);
	struct trail trail;
	frames->depth = 0;
	stack_look_for_fibers();
	/* Such a path needs only one rule, and a walk of the whole stack would learn many. */
	if (role == ROLE_NAMELESS && !entry_of(caller)) {
		const struct return_frame first = unwind_first_frame(origin->frame);
		unwind_learn_rule(&first);
		learn(caller);
	}
	if ((role != ROLE_OWN || needs_path) &&
	    !(origin->path = find_cached(origin, &(struct path_walk){.frames = frames}, &trail))) {
		unwind_stack_from(frames, origin->frame, is_known_as_own);
		origin->path = find_among(frames, origin->caller);
	}
}

void callers_forget_all(void)
{
	known_roles_forget_all();
	for (size_t i = 0; i < sizeof cache / sizeof *cache; i++)
		if (PEEK(cache[i]))
			POKE(cache[i], 0);
}
