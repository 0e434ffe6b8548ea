/*
 * Finds the Lisp functions that a thread is running, by a walk over the machine's frames.
 *
 * A compiled function is known by its return address. Each call of an interpreted function has a
 * frame of ecl_interpret(), and that frame holds the call's record in the invocation history.
 */
#include "ecl.h"

enum { WORD = sizeof(uintptr_t) };

/* A key is a return address or the address of an interpreted function, with these flags. */
#define KEY_INTERPRETED ((uintptr_t)1 << 62)
#define KEY_MAKES_STRUCTURE ((uintptr_t)1 << 61) /* it has called si_make_structure() */

/*
 * ECL frees the code of a top-level form by hand, so the next function may get its address before
 * any collection. So the bits above the address in a key have a hash of the function's origin.
 */
enum { KEY_ADDRESS_BITS = 48, KEY_HASH_BITS = 13 };
#define KEY_ADDRESS (((uintptr_t)1 << KEY_ADDRESS_BITS) - 1)

enum {
	MOST_SEARCHES = 1000,
	ENVIRONMENT_WORDS = 100,
	RECORD_FUNCTION = 1,
	SMALLEST_BYTECODES = 80,
	MOST_BYTECODES_WORDS = 11
};

/* A record has the next record, the function, one or two environments, and its own depth. */
static bool is_history_record(const struct reader *reader, uintptr_t record)
{
	enum { FIRST_DEPTH = 3, LAST_DEPTH = 4 };
	const uintptr_t next = reader_word(reader, record, 0);
	if (ecl_type_at(reader, reader_word(reader, record, RECORD_FUNCTION)) != ECL_BYTECODES)
		return false;
	for (long word = FIRST_DEPTH; word <= LAST_DEPTH; word++)
		if (reader_word(reader, record, word) == reader_word(reader, next, word) + 1)
			return true;
	return false;
}

/*
 * Returns where the function lies in a frame of the interpreter, or 0. The frame may also have
 * stale records. But it points to the thread's environment, which points to the true one while that
 * is the newest.
 */
static uintptr_t find_function(const struct reader *reader, struct module_range frame)
{
	enum { NEAR_STACK = 1 << 16 };
	static uintptr_t words[ENVIRONMENT_WORDS];
	for (uintptr_t at = frame.start; at < frame.start + frame.size; at += WORD) {
		const uintptr_t environment = reader_word(reader, at, 0);
		if (environment % WORD || environment - frame.start + NEAR_STACK < 2 * NEAR_STACK ||
		    !reader->target->read(reader->target, environment, words, sizeof words))
			continue;
		for (size_t i = 0; i < ENVIRONMENT_WORDS; i++)
			if (module_range_has(frame, words[i]) &&
			    is_history_record(reader, words[i]))
				return words[i] + RECORD_FUNCTION * (size_t)WORD;
	}
	return 0;
}

/* Returns 0 once the place of the function in the interpreter's frames is known. */
static __attribute__((noinline)) uintptr_t learn_frame(struct frame_walk *walk,
                                                       struct module_range frame)
{
	struct ecl_state *state = ecl_state(walk->reader);
	const struct target *target = walk->reader->target;
	if (state->failed_searches >= MOST_SEARCHES)
		return FRAMES_CUT;
	if (!walk->is_locked)
		return FRAMES_NEED_LOCK;
	const uintptr_t found = find_function(walk->reader, frame);
	const size_t size = found ? target->object_at(target, *(const uintptr_t *)found).size : 0;
	if (size < SMALLEST_BYTECODES || size / WORD - 2 >= MOST_BYTECODES_WORDS) {
		state->failed_searches++;
		return FRAMES_CUT;
	}
	/* The position is the last of an odd number of words, and libgc has added one more. */
	state->position_word = size / WORD - 2;
	state->function_distance = frame.start + frame.size - found;
	return 0;
}

/*
 * The addresses that are known to be interpreted functions, each mixed with the era in which that
 * was proved. Their memory stays mapped until the next collection. A frame that has not yet written
 * its record may have any word in its place.
 */
enum { PROVED_BITS = 14 };
static _Atomic uintptr_t proved[1 << PROVED_BITS];

static inline bool is_proved(const struct frame_walk *walk, uintptr_t function)
{
	_Atomic uintptr_t *slot = &proved[function * 0x9e3779b97f4a7c15 >> (64 - PROVED_BITS)];
	const uintptr_t mark = ~function ^ reader_era(walk->reader) * 0xc2b2ae3d27d4eb4f;
	if (__builtin_expect(atomic_load_explicit(slot, memory_order_relaxed) == mark, 1))
		return true;
	const struct target *target = walk->reader->target;
	uintptr_t words[MOST_BYTECODES_WORDS];
	if (!walk->is_locked || function % WORD ||
	    !target->read(target, function, words, sizeof words) ||
	    (uint8_t)*words != ECL_BYTECODES)
		return false;
	atomic_store_explicit(slot, mark, memory_order_relaxed);
	return true;
}

/* `start` is the stack pointer of a frame of the interpreter, which the walk has just left. */
static inline uintptr_t interpreted_key(struct frame_walk *walk, uintptr_t start, uintptr_t flags)
{
	const struct ecl_state *state = ecl_state(walk->reader);
	const uintptr_t end = walk->machine.stack;
	const uintptr_t failure =
	        __builtin_expect(!state->function_distance, 0)
	                ? learn_frame(walk, (struct module_range){start, end - start})
	                : 0;
	const size_t distance = state->function_distance;
	if (failure || distance > end - start)
		return failure ? failure : FRAMES_CUT;
	const uintptr_t *function = *(const uintptr_t *const *)(end - distance);
	if (!is_proved(walk, (uintptr_t)function))
		return walk->is_locked ? KEY_INTERPRETED : FRAMES_NEED_LOCK;
	const uintptr_t *position = function + state->position_word;
	const uintptr_t hash =
	        (function[ECL_BYTECODES_NAME] + 3 * position[-1]) * 0x9e3779b97f4a7c15 +
	        (*position >> 2 << (64 - KEY_HASH_BITS));
	return (uintptr_t)function | hash >> (64 - KEY_HASH_BITS) << KEY_ADDRESS_BITS |
	       KEY_INTERPRETED | flags;
}

/* The words of a walk's `of_thread`. */
enum { BOOT_SLOT, BOOT_RETURN, BOOT_TRUST };

/*
 * cl_boot() runs none of the user's code, but makes over 100,000 objects deep in the stack. Once a
 * walk has met it, the next few only test that its return address is still in place.
 */
static uintptr_t note_boot(struct frame_walk *walk)
{
	enum { TRUSTED_WALKS = 100 };
	if (walk->step(walk, NULL) > FRAMES_NEED_LOCK) {
		walk->of_thread[BOOT_SLOT] = walk->machine.stack - WORD;
		walk->of_thread[BOOT_RETURN] = walk->machine.address;
		walk->of_thread[BOOT_TRUST] = TRUSTED_WALKS;
	}
	return FRAMES_END;
}

static inline bool is_booting(struct frame_walk *walk)
{
	uintptr_t *own = walk->of_thread;
	if (__builtin_expect(!own[BOOT_TRUST], 1))
		return false;
	const bool is_in_place = own[BOOT_SLOT] > (uintptr_t)walk->frame &&
	                         *(const uintptr_t *)own[BOOT_SLOT] == own[BOOT_RETURN];
	own[BOOT_TRUST] = is_in_place ? own[BOOT_TRUST] - 1 : 0;
	return is_in_place;
}

/* The words of a walk's cursor. */
enum {
	IS_AHEAD,   /* the walk already stands at the next frame to be looked at */
	NEXT_FLAGS, /* for the key of the next Lisp function */
	LAST_FLAGS, /* of the last key, if it was that of compiled code */
};

/*
 * A stack begins with the functions of ECL's library that the innermost Lisp function has called.
 * The interpreter tests for a stack overflow before it writes its record, so a frame that has
 * called the handler for that is passed over.
 */
uintptr_t ecl_next_frame(struct frame_walk *walk)
{
	const struct ecl_state *state = ecl_state(walk->reader);
	if (!walk->wants_all && is_booting(walk))
		return FRAMES_END;
	const struct frame_filter *filter =
	        walk->wants_all && !walk->has_site ? NULL : &state->filter;
	uintptr_t address = walk->depth && walk->cursor[IS_AHEAD] ? walk->machine.address
	                                                          : walk->step(walk, filter),
	          flags = walk->depth ? walk->cursor[NEXT_FLAGS] : 0;
	/* From ECL 26 on, the name of a constructor may be that of a wrapper around its code. */
	flags |= walk->depth && walk->was_left_out ? walk->cursor[LAST_FLAGS] : 0;
	walk->cursor[IS_AHEAD] = walk->cursor[NEXT_FLAGS] = walk->cursor[LAST_FLAGS] = 0;
	for (; address > FRAMES_NEED_LOCK; address = walk->step(walk, filter)) {
		if (!module_range_has(state->filter.passed, address))
			return address | (walk->cursor[LAST_FLAGS] = flags);
		if (module_range_has(state->filter.stops[ECL_INTERPRETER], address)) {
			const uintptr_t start = walk->machine.stack;
			walk->cursor[IS_AHEAD] = true;
			address = walk->step(walk, NULL);
			return address > FRAMES_NEED_LOCK ? interpreted_key(walk, start, flags)
			                                  : address;
		}
		if (module_range_has(state->filter.stops[ECL_OVERFLOW_HANDLER], address) &&
		    (address = walk->step(walk, NULL)) <= FRAMES_NEED_LOCK)
			break;
		if (filter && module_range_has(state->filter.stops[ECL_BOOT], address))
			return note_boot(walk);
		if (module_range_has(state->filter.stops[ECL_STRUCTURE_MAKER], address))
			flags = KEY_MAKES_STRUCTURE;
		if (!filter) {
			walk->cursor[NEXT_FLAGS] = flags;
			return address;
		}
	}
	return address;
}

/* The functions that only hand out memory, or that only pass on a call, say nothing about an
 * object. */
static void describe_library(const struct reader *reader, uintptr_t code,
                             struct source_place *place)
{
	static const char *const wrappers[] = {"",
	                                       "ecl_alloc",
	                                       "ecl_alloc_atomic",
	                                       "ecl_alloc_object",
	                                       "ecl_alloc_compact_object",
	                                       "ecl_alloc_unprotected",
	                                       "ecl_alloc_atomic_unprotected",
	                                       "ecl_array_allocself",
	                                       "APPLY",
	                                       "APPLY_fixed",
	                                       "cl_apply",
	                                       "cl_funcall",
	                                       "ecl_apply_from_stack_frame",
	                                       "_ecl_standard_dispatch",
	                                       "_ecl_bytecodes_dispatch_vararg",
	                                       "_ecl_bclosure_dispatch_vararg"};
	const struct target *target = reader->target;
	const char *name = module_function_at(target, &ecl_state(reader)->module, code);
	for (size_t i = 0; i < sizeof wrappers / sizeof *wrappers; i++)
		if (strcmp(name, wrappers[i]) == 0)
			return;
	place->function = target->intern(target, name);
	place->is_library = true;
}

/* The constructor that DEFSTRUCT writes is no site, because the user wants to know its caller. */
void ecl_describe_frame(struct reader *reader, uintptr_t key, struct source_place *place)
{
	const uintptr_t address = key & KEY_ADDRESS;
	place->is_mortal = key & KEY_INTERPRETED;
	if (key & KEY_INTERPRETED)
		ecl_place_of_bytecodes(reader, address, place);
	else if (module_range_has(ecl_state(reader)->filter.passed, address))
		describe_library(reader, address - 1, place);
	else
		ecl_place_of_code(reader, address - 1, place);
	if (key & KEY_MAKES_STRUCTURE && place->function && has_prefix(place->function, "MAKE-"))
		place->is_library = true;
}
