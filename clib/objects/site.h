/*
 * Numbers for the places where objects are made.
 *
 * A site in the trace is a distinct combination of descriptor (or caller), inner place, type and
 * stack. The texts that plain events need are copied, because the library that they came from may
 * be unloaded.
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
	const struct gclife_site *inner; /* may be null */
	const void *caller;
	const uintptr_t *frame; /* the hook's: its caller's frame pointer, and then `caller` */
	/* Without a descriptor, a hash of the frames that lead to the user's; 0 if that is
	 * `caller`. */
	uintptr_t path;
	bool is_from_other_allocator; /* see struct heap_object */
};

/* What tells sites apart, beside their stacks. */
struct site_key {
	const void *place; /* the descriptor, or else a return address or a path */
	const void *inner; /* a descriptor; may be null */
	const char *type;
};

struct site {
	struct node node;
	struct site_key key;
	uint32_t number;
	uint32_t stack;           /* its number, or 0 without --stacks */
	const uintptr_t *callers; /* or else the frames among which the user's must lie */
	uint32_t caller_count;
	bool is_nit;
	const char *type;  /* empty if unknown */
	const char *label; /* file:line, or module+offset */
	const void *caller;
	uint64_t usual_size;
	bool is_atomic, is_uncollectable; /* as its first object is */
	bool has_debug_header;            /* or as much room to spare */

	/* For one without a type. */
	struct typer typer;
	bool is_from_other_allocator;
	struct header header;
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

/* For stack_site(), from the hash of the frames. */
static inline uint64_t site_hash(uint64_t frames, struct site_key key)
{
	const uint64_t place = hash_mix(hash_mix((uintptr_t)key.place, 0), (uintptr_t)key.inner);
	return hash_mix(frames, hash_mix(place, (uintptr_t)key.type));
}

/* The site, if it is without a stack and was looked up lately. Takes no lock. */
static inline const struct site *site_cached(const struct origin *origin)
{
	const struct site_key key = origin_key(origin);
	const struct site *site =
	        atomic_load_explicit(&site_cache[site_cache_slot(key)], memory_order_acquire);
	return LIKELY(site) && site_has_key(site, key) ? site : NULL;
}

/* It changes when the sites that were found until then no longer hold. */
static inline uint32_t site_era(void)
{
	return PEEK(site_forgettings);
}

/* Whether an address may just have passed to another library; see stacks/unloads.h. */
static inline bool site_is_unsettled(void)
{
	return wiped_on_fork.unloads;
}

/* The rest need the records lock. */

extern HIDDEN struct region sites_by_number;

static inline struct site *site_numbered(uint32_t number)
{
	return ((struct site **)sites_by_number.start)[number];
}

bool site_is_at_limit(void);
/* Whether any site so far has had a language with type_of(), or one with read_header(). */
bool site_any_has_many_types(void);
bool site_any_has_headers(void);

/* The same place with a type. Without memory, it is that site itself. */
const struct site *site_find_with_type(const struct site *untyped, const char *type, size_t size);

static inline const struct site *site_with_type(const struct site *untyped, const char *type,
                                                size_t size)
{
	const struct site_key key = {untyped, NULL, type};
	const struct site *site = PEEK(site_cache[site_cache_slot(key)]);
	return LIKELY(site && site_has_key(site, key)) ? site
	                                               : site_find_with_type(untyped, type, size);
}

/* As births_put(). A site's usual size is the first that was seen there. */
uint32_t site_put_births(void *bytes, const detail_t *details, size_t count);

/*
 * Without --stacks, the frames are only those among which the site must lie, or none. Null when
 * memory or numbers have run out.
 */
const struct site *site_find(const struct origin *origin, const struct stack_capture *frames,
                             const void *object, size_t size);
/* It stays empty for as long as site_is_unsettled(). */
void site_empty_cache(void);
/*
 * From here on every place gets a new site, which is written to the trace: for a new process in the
 * trace, and after a library is unloaded, when its addresses may come to mean something else.
 */
void site_forget_places(void);

#endif
