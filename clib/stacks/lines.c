#include "lines.h"

#include "base/lock.h"
#include "base/settings.h"
#include "libgc/own_process.h"
#include "machine_frames.h"
#include "objects/place.h"

struct reader *_Atomic lines_reader;

uintptr_t (*_Atomic lines_site_key)(const struct reader *reader, uintptr_t *of_thread);
THREAD_LOCAL uintptr_t lines_of_thread[WALK_WORDS];

/* Callers */

enum { CALLER_BITS = 12, CALLER_SHIFT = 64 - PROCESSOR_ADDRESS_BITS };
enum caller { CALLER_OTHER, CALLER_INTERPRETER, CALLER_UNKNOWN };

/* Each word has a return address, the low bits of site_era(), and a bit for enum caller. */
static _Atomic uint64_t callers[1 << CALLER_BITS];

/* An address has two slots, so that two frequent callers seldom keep evicting each other. */
static inline _Atomic uint64_t *caller_slots(const void *caller)
{
	return &callers[(uintptr_t)caller * 0x9e3779b97f4a7c15 >> (65 - CALLER_BITS) << 1];
}

static inline uint64_t caller_word(const void *caller)
{
	return (uintptr_t)caller << CALLER_SHIFT | (site_era() << 1 & ((1U << CALLER_SHIFT) - 1));
}

static inline enum caller known_caller(const void *caller)
{
	_Atomic uint64_t *slots = caller_slots(caller);
	uint64_t rest = PEEK(slots[0]) ^ caller_word(caller);
	if (!LIKELY(rest < CALLER_UNKNOWN))
		rest = PEEK(slots[1]) ^ caller_word(caller);
	return rest < CALLER_UNKNOWN && !site_is_unsettled() ? (enum caller)rest : CALLER_UNKNOWN;
}

static enum caller learn_caller(const void *caller)
{
	HOLD(LOCK_RECORDS);
	const struct typer typer = languages_find_typer(caller);
	if (!lines_reader && typer.language && typer.language->next_frame) {
		lines_reader = typer.reader;
		lines_site_key = settings.stacks ? NULL : typer.language->site_key;
	}
	const enum caller kind =
	        typer.reader && typer.reader == lines_reader ? CALLER_INTERPRETER : CALLER_OTHER;
	_Atomic uint64_t *slots = caller_slots(caller);
	if (!site_is_unsettled()) {
		POKE(slots[1], PEEK(slots[0]));
		POKE(slots[0], caller_word(caller) | kind);
	}
	return kind;
}

/* Keys */

/* What is known of a key: these flags, and the id of its place in the bits below them. */
enum { IS_LIBRARY = 1 << 28, IS_MORTAL = 1 << 29, IS_KNOWN = 1 << 30, PLACE_ID = IS_LIBRARY - 1 };
enum { KEY_BITS = 16 };

/*
 * Threads read these without a lock. `check` is computed from the key and from `known`, so a half
 * written entry matches no key. A key has two slots.
 */
static struct known_key {
	_Atomic uint64_t check, known;
} keys[1 << KEY_BITS];

static inline struct known_key *key_slots(uintptr_t key)
{
	return &keys[key * 0x9e3779b97f4a7c15 >> (65 - KEY_BITS) << 1];
}

static inline uint64_t check_of(uintptr_t key, uint64_t known)
{
	const uint64_t era = known & IS_MORTAL ? PEEK(own_process.era) : 0;
	return key ^ (known + ((uint64_t)site_era() << 48) + (era << 31)) * 0x9e3779b97f4a7c15;
}

/* Returns 0 if the key is not in the cache. */
static inline uint32_t known_key(uintptr_t key)
{
	const struct known_key *slot = key_slots(key);
	uint64_t known = PEEK(slot->known);
	if (LIKELY(PEEK(slot->check) == check_of(key, known)))
		return (uint32_t)known;
	known = PEEK(slot[1].known);
	return PEEK(slot[1].check) == check_of(key, known) ? (uint32_t)known : 0;
}

static uint32_t learn_key(struct reader *reader, uintptr_t key)
{
	struct source_place source = {0};
	reader->language->describe_frame(reader, key, &source);
	const uint32_t known = (source.function || source.file ? place_number(&source) : 0) |
	                       (source.is_library ? IS_LIBRARY : 0) |
	                       (source.is_mortal ? IS_MORTAL : 0) | IS_KNOWN;
	struct known_key *slot = key_slots(key);
	POKE(slot[1].known, PEEK(slot->known));
	POKE(slot[1].check, PEEK(slot->check));
	POKE(slot->known, known);
	POKE(slot->check, check_of(key, known));
	return known;
}

/* Walks */

/*
 * Fills `capture`, but for its label, from the walk's first key on. Returns the id of the site's
 * place, or 0 if there is no frame. Returns STACK_NO_SITE if the walk needs the lock.
 *
 * A stack that is too deep is cut. If none of its frames is the user's by then, the walk goes on,
 * and the first frame of the user's takes the last position.
 */
static inline __attribute__((always_inline)) uint32_t
walk_frames(struct frame_walk *walk, uintptr_t key, bool wants_all, struct stack_capture *capture)
{
	uint32_t depth = 0, site = 0;
	bool has_own = false;
	capture->is_cut = false;
	for (; wants_all || !has_own; walk->depth++) {
		if (walk->depth)
			key = walk->is_last ? FRAMES_END : walk->reader->language->next_frame(walk);
		if (key == FRAMES_NEED_LOCK)
			return STACK_NO_SITE;
		if (key <= FRAMES_CUT) {
			capture->is_cut |= key == FRAMES_CUT;
			break;
		}
		uint32_t known = known_key(key);
		if (!LIKELY(known) && !walk->is_locked)
			return STACK_NO_SITE;
		if (!LIKELY(known))
			known = learn_key(walk->reader, key);
		const uint32_t place = known & PLACE_ID;
		if ((walk->was_left_out = !place))
			continue;
		const bool is_site = !has_own && !(known & IS_LIBRARY);
		site = is_site || !site ? place : site;
		if (wants_all && depth == MAX_STACK_DEPTH) {
			capture->is_cut = true;
			if (has_own)
				break;
			depth -= is_site;
		}
		walk->has_site = has_own |= is_site;
		if (wants_all && depth < MAX_STACK_DEPTH)
			capture->frames[depth++] = WIRE_FRAME_PLACE | place;
		walk->wants_all = wants_all && depth < MAX_STACK_DEPTH;
	}
	if (!wants_all && site)
		capture->frames[depth++] = WIRE_FRAME_PLACE | site;
	if (walk->is_estimate && depth)
		capture->frames[0] |= WIRE_FRAME_ESTIMATE;
	capture->depth = depth;
	return site;
}

enum wanted { WANTS_NONE, WANTS_SITE, WANTS_ALL };

static inline enum wanted wanted_for_birth(void)
{
	return settings.stacks ? WANTS_ALL : WANTS_SITE;
}

/* Returns the first key. */
static inline uintptr_t begin_walk(struct frame_walk *walk, const void *caller, const void *frame,
                                   bool is_locked, enum wanted wanted)
{
	walk->reader = PEEK(lines_reader);
	walk->caller = caller;
	walk->frame = frame;
	walk->is_locked = is_locked;
	walk->wants_all = wanted == WANTS_ALL;
	walk->wants_none = wanted == WANTS_NONE;
	walk->is_last = false;
	walk->depth = 0;
	walk->is_estimate = false;
	walk->has_site = false;
	walk->step = machine_frames_step;
	walk->machine.address = 0;
	walk->of_thread = lines_of_thread;
	walk->thread_self = pthread_self;
	walk->thread_value = pthread_getspecific;
	return walk->reader->language->next_frame(walk);
}

/* Sites */

/* The shortcut of a key that is an object's address lasts until the next collection. */
static inline uintptr_t mortal_key(uintptr_t key)
{
	return key ^ (PEEK(own_process.era) + 1) * 0xd6e8feb86659fd93;
}

static __attribute__((noinline)) uint32_t find_site(struct frame_walk *walk, uintptr_t key)
{
	const uint64_t era = site_era();
	const uintptr_t mortal = mortal_key(key);
	const bool is_alone = walk->is_last;
	struct stack_capture capture;
	const uint32_t place = settings.stacks ? walk_frames(walk, key, true, &capture)
	                                       : walk_frames(walk, key, false, &capture);
	if (!LIKELY(place && place != STACK_NO_SITE))
		return place ? STACK_NO_SITE : LINES_NONE;
	const uint32_t site = stack_site(
	        site_hash(stack_hash(&capture), (struct site_key){.place = walk->caller}),
	        &(uint32_t){UINT32_MAX});
	const uint32_t known = settings.stacks || site == STACK_NO_SITE ? 0 : known_key(key);
	if (known & PLACE_ID && (is_alone || !(known & IS_LIBRARY)) && !walk->is_estimate)
		shortcut_put(shortcut_hash(walk->caller, known & IS_MORTAL ? mortal : key), era,
		             site);
	return site;
}

uint32_t lines_walk_to_site(const void *caller, const void *frame)
{
	const enum caller kind = known_caller(caller);
	if (!LIKELY(kind == CALLER_INTERPRETER))
		return kind == CALLER_OTHER ? LINES_NONE : STACK_NO_SITE;
	struct frame_walk walk;
	const uintptr_t key = begin_walk(&walk, caller, frame, false, wanted_for_birth());
	uint32_t site;
	return LIKELY(!walk.is_estimate) &&
	                       (LIKELY((site = lines_shortcut(caller, key)) != STACK_NO_SITE) ||
	                        (site = lines_shortcut(caller, mortal_key(key))) != STACK_NO_SITE)
	               ? site
	               : find_site(&walk, key);
}

void lines_thread_ends(void)
{
	memset(lines_of_thread, 0, sizeof lines_of_thread);
}

bool lines_pass_over(const void *caller, const void *frame)
{
	struct frame_walk walk;
	return known_caller(caller) == CALLER_INTERPRETER && lines_follow_allocations() &&
	       (PEEK(lines_reader)->language->passes_over(PEEK(lines_reader), lines_of_thread) ||
	        begin_walk(&walk, caller, frame, false, WANTS_NONE) != FRAMES_NEED_LOCK);
}

bool lines_are_read(const struct origin *origin)
{
	if (origin->descriptor || origin->type || origin->inner || settings.has_no_lines)
		return false;
	const enum caller kind = known_caller(origin->caller);
	return (kind == CALLER_UNKNOWN ? learn_caller(origin->caller) : kind) == CALLER_INTERPRETER;
}

void lines_pass_over_slowly(const struct origin *origin)
{
	if (!lines_are_read(origin) || !lines_follow_allocations())
		return;
	HOLD(LOCK_RECORDS);
	struct frame_walk walk;
	begin_walk(&walk, origin->caller, origin->frame, true, WANTS_NONE);
}

bool lines_capture(const struct origin *origin, bool is_estimate, struct stack_capture *capture)
{
	if (!lines_are_read(origin))
		return false;
	HOLD(LOCK_RECORDS);
	struct frame_walk walk;
	const uintptr_t key =
	        begin_walk(&walk, origin->caller, origin->frame, true, wanted_for_birth());
	walk.is_estimate |= is_estimate;
	const uint32_t place = walk_frames(&walk, key, settings.stacks, capture);
	if (place && place != STACK_NO_SITE)
		capture->label = place_label(place);
	return true;
}
