/*
 * Numbers the sites at which objects are allocated, and writes each site to the trace once.
 *
 * A site is a distinct combination of a descriptor (or, without one, a return address), an inner
 * descriptor, a type and a call stack. The strings that plain events need are copied, because the
 * library that holds them may be unloaded.
 */
#ifndef GCLIFE_SITE_H
#define GCLIFE_SITE_H

#include "base/process.h"
#include "base/table.h"
#include "format/record.h"
#include "languages/languages.h"
#include "stack.h"

/* What is known about an allocation when it reaches a hook. */
struct origin {
	const struct gclife_site *descriptor; /* null in code that is not instrumented */
	const char *type;
	const struct gclife_site *inner; /* the place in a wrapper that calls libgc, or null */
	const void *caller;
	const uintptr_t *frame; /* the hook's stack frame: the saved frame pointer, then `caller` */
	/*
	 * For an allocation without a descriptor, a hash of the stack frames that lead to the
	 * user's code. It is 0 if `caller` is itself in the user's code.
	 */
	uintptr_t path;
	bool is_from_other_allocator; /* see struct heap_object */
};

/* The values that distinguish one site from another, apart from the call stack. */
struct site_key {
	const void *place; /* the descriptor, or else a return address or a path */
	const void *inner; /* the inner descriptor, or null */
	const char *type;
};

/* With --stacks a program may have millions of these, so the order of the members avoids padding.
 */
struct site {
	struct node node;
	struct site_key key;
	uint32_t number;
	uint32_t stack; /* the id of the call stack, or 0 without --stacks */
	/* Without --stacks, the return addresses that may be in the user's code. */
	const uintptr_t *callers;
	uint16_t caller_count;
	bool is_nit;
	bool has_places;                  /* its frames are those of an interpreted language */
	bool is_atomic, is_uncollectable; /* true if the site's first object was */
	bool has_debug_header;            /* or the first object had enough spare room for one */
	bool is_from_other_allocator;
	const char *type;  /* empty if unknown */
	const char *label; /* file:line, or module+offset */
	const void *caller;

	/* The remaining fields serve to find the type of a site whose note gives none. */
	struct typer typer;
	union {
		/* If its language has read_header(): */
		struct {
			struct header header;
			uint64_t usual_size;
		};
		/* If it has many types: that of its latest object, and the site's number for that.
		 */
		struct {
			const char *last_type;
			uint32_t last_typed;
		};
	};
};

enum { SITE_CACHE_BITS = 13, SITE_CACHE_SIZE = 1 << SITE_CACHE_BITS };
extern HIDDEN const struct site *_Atomic site_cache[SITE_CACHE_SIZE];
extern HIDDEN _Atomic uint32_t site_forgettings;

static inline struct site_key origin_key(const struct origin *origin)
{
	const void *place = origin->descriptor ? origin->descriptor : origin->caller;
	return (struct site_key){origin->path ? (const void *)origin->path : place, origin->inner,
	                         origin->type};
}

static inline bool site_has_many_types(const struct site *site)
{
	return site->typer.language && site->typer.language->type_of;
}

static inline bool site_has_key(const struct site *site, struct site_key key)
{
	return LIKELY(site->key.place == key.place) && LIKELY(site->key.inner == key.inner) &&
	       LIKELY(site->key.type == key.type);
}

static inline uintptr_t site_key_word(struct site_key key)
{
	return (uintptr_t)key.place + 2 * (uintptr_t)key.inner + 8 * (uintptr_t)key.type;
}

static inline size_t site_cache_slot(struct site_key key)
{
	return (uint32_t)site_key_word(key) * 0x9e3779b1 >> (32 - SITE_CACHE_BITS);
}

/* Combines the hash of a call stack with a key, giving the hash that stack_site() takes. */
static inline uint64_t site_hash(uint64_t frames, struct site_key key)
{
	const uint64_t place = hash_mix(hash_mix((uintptr_t)key.place, 0), (uintptr_t)key.inner);
	return hash_mix(frames, hash_mix(place, (uintptr_t)key.type));
}

/*
 * The fast path, which takes no lock. Returns the site if it is in the cache, and otherwise null.
 * Sites that are told apart by their call stacks are never cached.
 */
static inline const struct site *site_cached(const struct origin *origin)
{
	const struct site_key key = origin_key(origin);
	const struct site *site =
	        atomic_load_explicit(&site_cache[site_cache_slot(key)], memory_order_acquire);
	return LIKELY(site) && site_has_key(site, key) ? site : NULL;
}

/* Returns a number that changes whenever site_forget_places() invalidates the known sites. */
static inline uint32_t site_era(void)
{
	return PEEK(site_forgettings);
}

/*
 * Returns true while a library may be being unloaded. A cached address could then come to belong to
 * another library; see stacks/unloads.h.
 */
static inline bool site_is_unsettled(void)
{
	return wiped_on_fork.unloads;
}

/* The remaining functions need the records lock. */

extern HIDDEN struct region sites_by_number;

static inline struct site *site_numbered(uint32_t number)
{
	return ((struct site **)sites_by_number.start)[number];
}

bool site_is_at_limit(void);
/*
 * Return true if any site so far belongs to a language with type_of(), or with read_header(),
 * respectively.
 */
bool site_any_has_many_types(void);
bool site_any_has_headers(void);

/*
 * Returns the site that has the place of `untyped` and the given type, and creates it if necessary.
 * Returns `untyped` if that fails. site_with_type() does the same, but tries the cache first.
 */
const struct site *site_find_with_type(const struct site *untyped, const char *type, size_t size);

static inline const struct site *site_with_type(const struct site *untyped, const char *type,
                                                size_t size)
{
	const struct site_key key = {untyped, NULL, type};
	const struct site *site = PEEK(site_cache[site_cache_slot(key)]);
	return LIKELY(site && site_has_key(site, key)) ? site
	                                               : site_find_with_type(untyped, type, size);
}

/* Encodes births with births_put(). A site's usual size is the size of its first object. */
uint32_t site_put_births(void *bytes, const detail_t *details, size_t count);

/*
 * Returns the site of an allocation, and creates and writes the site if it is new. With --stacks,
 * `frames` is the call stack. Otherwise it holds only the frames that may be the user's code, and
 * may be empty. Returns null if memory or site numbers have run out.
 */
const struct site *site_find(const struct origin *origin, const struct stack_capture *frames,
                             const void *object, size_t size);
/* Empties the cache, which stays empty for as long as site_is_unsettled() is true. */
void site_empty_cache(void);
/*
 * Forgets all sites, so that each place gets a new site and is written to the trace again. This is
 * needed when a new process starts in the trace, and after a library is unloaded, because another
 * library may reuse its addresses.
 */
void site_forget_places(void);

#endif
