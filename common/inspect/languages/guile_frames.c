/*
 * Walks the frames of Guile's virtual machine.
 *
 * The machine stores its instruction pointer before it allocates, and each frame has a return
 * address in bytecode. Both hold in machine code from the JIT compiler too. So a frame's key is an
 * address in bytecode, or else the name of an evaluated procedure (see guile_calls.h).
 */
#include "guile_calls.h"

#include <limits.h>
#include <pthread.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

/* The bit that marks a key as the address of a name. */
#define KEY_IS_NAME ((uintptr_t)1 << 63)

enum { VM_IP, VM_SP, VM_FP };

/* The words of frame_walk.of_thread. Depths are as in guile_calls.h. */
enum {
	MACHINE,     /* the address of the thread's machine at the last full walk, or 0 */
	NOTED,       /* for struct guile_stack */
	LAST_DEPTH,  /* of the innermost frame at the last search for a site */
	SITE_DEPTH,  /* of the frame that returned to the user's code then, or 0 if none did */
	SITE_RETURN, /* its return address */
	SITE_CODE,   /* its enum code */
	WAS_FAR,     /* whether the last search passed many frames, as the next one probably will */
};

/* The words of frame_walk.cursor. */
enum { AT_DEPTH, AT_ADDRESS, IS_SHOWN, NEXT_NOTE, TOP, THREAD };

/* Threads and their machines */

/* libguile keeps each thread's structure under this key of pthread_getspecific(). */
static pthread_key_t thread_key;
static _Atomic enum { SEEKING_THREAD, SEEKING_MACHINE, PROVED, FAILED } progress;

static bool is_own_thread(const struct frame_walk *walk, uintptr_t thread)
{
	const struct reader *reader = walk->reader;
	return guile_is_address(thread) &&
	       reader_word(reader, thread, guile_release(reader)->thread.pthread) ==
	               walk->thread_self();
}

static inline bool is_sound(const struct guile_release *release, const uintptr_t *vm)
{
	const uintptr_t bottom = vm[release->vm.bottom], top = vm[release->vm.top];
	return top - bottom == vm[release->vm.size] * GUILE_WORD && bottom <= vm[VM_SP] &&
	       vm[VM_SP] <= vm[VM_FP] && vm[VM_FP] <= top;
}

/* Returns whether the thread has a machine yet, and if so whether its layout is the expected one.
 */
static int prove_machine(const struct reader *reader, uintptr_t thread)
{
	enum { MOST_VM_WORDS = 16 };
	const struct guile_release *release = guile_release(reader);
	const uintptr_t address = release->thread.points_to_vm
	                                  ? reader_word(reader, thread, release->thread.vm)
	                                  : thread + (size_t)release->thread.vm * GUILE_WORD;
	uintptr_t vm[MOST_VM_WORDS];
	if (!thread || !address)
		return SEEKING_MACHINE;
	return reader->target->read(reader->target, address, vm,
	                            (size_t)(release->vm.top + 1) * GUILE_WORD) &&
	                       vm[release->vm.size] && is_sound(release, vm)
	               ? PROVED
	               : FAILED;
}

/* libguile sets the key within its first few allocations, so the search soon gives up. */
static __attribute__((noinline)) uintptr_t prove_layout(struct frame_walk *walk)
{
	enum { MOST_SEARCHES = 200 };
	static unsigned searches;
	if (progress == FAILED)
		return FRAMES_END;
	if (!walk->is_locked)
		return FRAMES_NEED_LOCK;
	for (pthread_key_t key = 0; progress == SEEKING_THREAD && key < PTHREAD_KEYS_MAX; key++)
		if (is_own_thread(walk, (uintptr_t)walk->thread_value(key))) {
			thread_key = key;
			progress = SEEKING_MACHINE;
		}
	if (progress == SEEKING_MACHINE)
		progress = prove_machine(walk->reader, (uintptr_t)walk->thread_value(thread_key));
	else if (progress == SEEKING_THREAD && ++searches == MOST_SEARCHES)
		progress = FAILED;
	return FRAMES_END;
}

/* Code */

/* From CODE_ENTRY on, the difference is the index of the body in the procedure that begins there.
 */
enum code { CODE_UNKNOWN, CODE_OWN, CODE_LIBRARY, CODE_NONE, CODE_BOOT, CODE_EVAL, CODE_ENTRY };
enum { CODE_BITS = 8, CODE_CACHE_BITS = 16 };

/* Each word has an address and its enum code. An address has two slots. */
static _Atomic uint64_t codes[1 << CODE_CACHE_BITS];

static inline _Atomic uint64_t *code_slots(uintptr_t address)
{
	return &codes[address >> 1 & ((1U << CODE_CACHE_BITS) - 2)];
}

/* Such a call returns to the instruction `halt`. Guile 3.0 puts `instrument-entry` before it. */
static bool is_call_from_c(const struct reader *reader, uintptr_t address)
{
	enum { HALT, INSTRUMENT_ENTRY };
	uint32_t code[3];
	return reader->target->read(reader->target, (address + 1) & -sizeof *code, code,
	                            sizeof code) &&
	       (code[0] == HALT || (code[0] == INSTRUMENT_ENTRY && code[2] == HALT));
}

/*
 * `self` is the first variable of the innermost frame, or 0 for another frame. The compiler gives
 * that variable the same meaning each time that an instruction runs.
 */
static __attribute__((noinline)) unsigned learn_code(struct reader *reader, uintptr_t address,
                                                     uintptr_t self)
{
	struct source_place place = {0};
	const uintptr_t start = guile_place_of(reader, address, &place);
	unsigned code = !start && is_call_from_c(reader, address) ? CODE_BOOT
	                : !place.function && !place.file          ? CODE_NONE
	                : guile_is_eval(&place)                   ? CODE_EVAL
	                : place.is_library                        ? CODE_LIBRARY
	                                                          : CODE_OWN;
	if (code == CODE_EVAL && guile_has_tag(reader, self, TAG_PROGRAM) &&
	    reader_word(reader, self, CLOSURE_CODE) == start && guile_eval_body(reader, self))
		code = CODE_ENTRY + guile_eval_body(reader, self);
	_Atomic uint64_t *slots = code_slots(address);
	slots[1] = slots[0];
	slots[0] = address << CODE_BITS | code;
	return code;
}

static inline unsigned known_code(uintptr_t address)
{
	_Atomic uint64_t *slots = code_slots(address);
	uint64_t code = atomic_load_explicit(slots, memory_order_relaxed) ^ address << CODE_BITS;
	if (LIKELY(code < 1 << CODE_BITS))
		return (unsigned)code;
	code = atomic_load_explicit(slots + 1, memory_order_relaxed) ^ address << CODE_BITS;
	return code < 1 << CODE_BITS ? (unsigned)code : CODE_UNKNOWN;
}

/* Returns CODE_UNKNOWN if the lock is needed. */
static inline unsigned code_at(const struct frame_walk *walk, uintptr_t address, uintptr_t self)
{
	const unsigned code = known_code(address);
	return LIKELY(code) || !walk->is_locked ? code : learn_code(walk->reader, address, self);
}

/* Walks */

/*
 * Returns an address that lies within the call. A call from C has a frame of its own, and that
 * frame returns to the instruction that was running, and not to the next one.
 */
static inline uintptr_t within_call(uintptr_t return_address, unsigned callees_code)
{
	if (LIKELY(callees_code != CODE_BOOT))
		return return_address - 1;
	/* Without a true branch, the look-up of each frame's code would wait for the one before. */
	__asm__ volatile("");
	return return_address;
}

/* Moves to the caller's frame. Returns false at the outermost one. */
static inline bool step(const struct guile_stack *stack, unsigned code, uintptr_t *depth,
                        uintptr_t *address)
{
	const uintptr_t *link = stack->top - *depth + stack->return_address;
	if (*depth <= (uintptr_t)stack->return_address + 1 || link[1] - 1 >= *depth - 1)
		return false;
	*address = within_call(link[0], code);
	*depth -= link[1];
	return true;
}

/*
 * Returns the name of the evaluated procedure that the frame at `depth` belongs to, or null.
 * `*noted` is the depth of the innermost note that the walk has not passed.
 */
static const char *name_at(const struct guile_stack *stack, uintptr_t depth, uintptr_t *noted)
{
	const char *name = NULL;
	while (*noted >= depth) {
		const bool is_innermost = *noted == *stack->noted, is_here = *noted == depth;
		name = guile_calls_take(stack, noted);
		name = is_here ? name : NULL;
		if (!name && is_innermost)
			*stack->noted = *noted;
	}
	return name;
}

/*
 * Guile's own procedures may recurse very deeply, as `map` does, and a walk for each allocation
 * would then take quadratic time. So a search stops after this many frames that lie within the run
 * of Guile's frames that the last search passed, and takes the same way out. It could miss a frame
 * of the user's only if the stack had shrunk and grown again by that many frames without
 * allocating.
 */
enum { FRAMES_TO_PROVE = 12 };

static inline bool can_skip_run(const uintptr_t *last, const struct guile_stack *stack,
                                uintptr_t depth)
{
	const uintptr_t site = last[SITE_DEPTH];
	return site < depth &&
	       (!site || (stack->top - site)[stack->return_address] == last[SITE_RETURN]);
}

/* Returns the name of the innermost valid note above `floor`, and sets `*depth` to its frame. */
static const char *name_above(const struct guile_stack *stack, uintptr_t floor, uintptr_t *noted,
                              uintptr_t *depth)
{
	const char *name = NULL;
	while (!name && *noted > floor)
		name = name_at(stack, *depth = *noted, noted);
	return name;
}

/* A search that ends near the innermost frame keeps what is known of the run beyond that frame. */
static inline void shorten_run(uintptr_t *last, uintptr_t depth)
{
	last[WAS_FAR] = false;
	if (last[LAST_DEPTH] >= depth)
		last[LAST_DEPTH] = depth - 1;
}

/* The run is known only for as long as each allocation makes a search. */
static inline void forget_run(uintptr_t *last)
{
	last[LAST_DEPTH] = 0;
}

static inline void remember_run(uintptr_t *last, const struct guile_stack *stack, uintptr_t first,
                                uintptr_t depth, unsigned code)
{
	last[WAS_FAR] = true;
	last[LAST_DEPTH] = first;
	last[SITE_DEPTH] = depth;
	last[SITE_RETURN] = depth ? (stack->top - depth)[stack->return_address] : 0;
	last[SITE_CODE] = code;
}

/* Returns the key of the user's innermost frame, or else that of Guile's innermost one. */
static inline __attribute__((always_inline)) uintptr_t find_site(struct frame_walk *walk,
                                                                 const struct guile_stack *stack,
                                                                 uintptr_t depth, uintptr_t address,
                                                                 unsigned code, uintptr_t noted)
{
	uintptr_t *const last = walk->of_thread, library = FRAMES_END;
	const uintptr_t first = depth;
	walk->is_last = true;
	if (code == CODE_OWN) {
		shorten_run(last, depth);
		return address;
	}
	for (unsigned proved = 0, passed = 1; code; passed++) {
		if (!library && code != CODE_NONE && code != CODE_BOOT)
			library = address;
		const char *name = LIKELY(noted < depth) ? NULL : name_at(stack, depth, &noted);
		if (!name && depth <= last[LAST_DEPTH] && ++proved == FRAMES_TO_PROVE && library &&
		    can_skip_run(last, stack, depth) &&
		    !(name = name_above(stack, last[SITE_DEPTH], &noted, &depth))) {
			code = (unsigned)last[SITE_CODE];
			if ((depth = last[SITE_DEPTH]))
				continue;
		}
		const uintptr_t callee = depth;
		const unsigned callees_code = code;
		if (name || !step(stack, code, &depth, &address)) {
			if (name && passed < FRAMES_TO_PROVE)
				shorten_run(last, depth);
			else
				remember_run(last, stack, first, name ? depth : 0, code);
			return name ? (uintptr_t)name | KEY_IS_NAME : library;
		}
		if ((code = code_at(walk, address, 0)) == CODE_OWN) {
			if (passed < FRAMES_TO_PROVE)
				shorten_run(last, depth);
			else
				remember_run(last, stack, first, callee, callees_code);
			return address;
		}
	}
	return FRAMES_NEED_LOCK;
}

/* Returns the next key of a whole stack. The evaluator's frames are left out for its procedures. */
static __attribute__((noinline)) uintptr_t next_of_all(struct frame_walk *walk)
{
	uintptr_t *const at = walk->cursor;
	const struct guile_stack stack = {(const uintptr_t *)at[TOP],
	                                  guile_release(walk->reader)->return_address, at[THREAD],
	                                  &walk->of_thread[NOTED]};
	if (!walk->wants_all && at[AT_DEPTH])
		return find_site(walk, &stack, at[AT_DEPTH], at[AT_ADDRESS],
		                 code_at(walk, at[AT_ADDRESS], 0), at[NEXT_NOTE]);
	while (at[AT_DEPTH]) {
		const uintptr_t address = at[AT_ADDRESS];
		const unsigned code = code_at(walk, address, 0);
		if (!code)
			return FRAMES_NEED_LOCK;
		const bool is_shown = code == CODE_OWN || code == CODE_LIBRARY ||
		                      (code >= CODE_EVAL && !walk->depth && !at[NEXT_NOTE]);
		const bool has_note = at[NEXT_NOTE] >= at[AT_DEPTH];
		if (has_note && is_shown && !at[IS_SHOWN]) {
			at[IS_SHOWN] = true;
			return address;
		}
		const char *name = has_note ? name_at(&stack, at[AT_DEPTH], &at[NEXT_NOTE]) : NULL;
		at[IS_SHOWN] = false;
		if (!step(&stack, code, &at[AT_DEPTH], &at[AT_ADDRESS]))
			at[AT_DEPTH] = 0;
		if (name)
			return (uintptr_t)name | KEY_IS_NAME;
		if (is_shown && !has_note)
			return address;
	}
	return FRAMES_END;
}

uintptr_t guile_next_frame(struct frame_walk *walk)
{
	if (!LIKELY(!walk->depth))
		return next_of_all(walk);
	if (!LIKELY(progress == PROVED))
		return prove_layout(walk);
	const struct guile_release *release = guile_release(walk->reader);
	const uintptr_t *thread = walk->thread_value(thread_key);
	const uintptr_t *vm = !thread ? NULL
	                      : release->thread.points_to_vm
	                              ? (const uintptr_t *)thread[release->thread.vm]
	                              : thread + release->thread.vm;
	walk->of_thread[MACHINE] = (uintptr_t)vm;
	if (!LIKELY(vm && vm[VM_FP] < vm[release->vm.top] && vm[VM_FP] > vm[release->vm.bottom]))
		return FRAMES_END;
	const struct guile_stack stack = {(const uintptr_t *)vm[release->vm.top],
	                                  release->return_address, (uintptr_t)thread,
	                                  &walk->of_thread[NOTED]};
	const uintptr_t *frame = (const uintptr_t *)vm[VM_FP],
	                depth = (uintptr_t)(stack.top - frame);
	const unsigned code = code_at(walk, vm[VM_IP], frame[-1]);
	while (!LIKELY(*stack.noted <= depth))
		guile_calls_drop(&stack);
	if (code > CODE_ENTRY && !guile_calls_note(walk, &stack, depth, code - CODE_ENTRY))
		return FRAMES_NEED_LOCK;
	if (LIKELY(!walk->wants_all && !walk->wants_none))
		return find_site(walk, &stack, depth, vm[VM_IP], code, *stack.noted);
	if (!code)
		return FRAMES_NEED_LOCK;
	if (walk->wants_none) {
		forget_run(walk->of_thread);
		return FRAMES_END;
	}
	walk->cursor[AT_DEPTH] = depth;
	walk->cursor[AT_ADDRESS] = vm[VM_IP];
	walk->cursor[NEXT_NOTE] = *stack.noted;
	walk->cursor[IS_SHOWN] = false;
	walk->cursor[TOP] = (uintptr_t)stack.top;
	walk->cursor[THREAD] = stack.thread;
	return next_of_all(walk);
}

/*
 * The common case of guile_next_frame(): a frame of the user's is near, and no frame before it is
 * the evaluator's. libguile clears the top of a machine's stack when it frees that stack.
 */
uintptr_t guile_site_key(const struct reader *reader, uintptr_t *of_thread)
{
	const uintptr_t *vm = (const uintptr_t *)of_thread[MACHINE];
	if (!LIKELY(vm && !of_thread[WAS_FAR]))
		return 0;
	const struct guile_release *release = guile_release(reader);
	const uintptr_t *frame = (const uintptr_t *)vm[VM_FP],
	                *top = (const uintptr_t *)vm[release->vm.top];
	uintptr_t address = vm[VM_IP];
	for (int left = FRAMES_TO_PROVE; LIKELY(frame < top); left--) {
		const unsigned code = known_code(address);
		if (code == CODE_OWN) {
			const uintptr_t depth = (uintptr_t)(top - frame);
			shorten_run(of_thread, depth);
			return LIKELY(of_thread[NOTED] <= depth) ? address : 0;
		}
		if (code - CODE_LIBRARY > CODE_BOOT - CODE_LIBRARY || !left)
			break;
		address = within_call(frame[release->return_address], code);
		frame += frame[release->return_address + 1];
	}
	return 0;
}

/*
 * An allocation teaches nothing unless it begins an evaluated procedure, or shows that one has
 * returned.
 */
bool guile_passes_over(const struct reader *reader, uintptr_t *of_thread)
{
	const uintptr_t *vm = (const uintptr_t *)of_thread[MACHINE];
	const uintptr_t top = LIKELY(vm) ? vm[guile_release(reader)->vm.top] : 0;
	if (!LIKELY(top && vm[VM_FP] < top && of_thread[NOTED] <= (top - vm[VM_FP]) / GUILE_WORD) ||
	    known_code(vm[VM_IP]) - CODE_OWN > CODE_ENTRY - CODE_OWN)
		return false;
	forget_run(of_thread);
	return true;
}

void guile_describe_frame(struct reader *reader, uintptr_t key, struct source_place *place)
{
	if (key & KEY_IS_NAME)
		place->function = (const char *)(key & ~KEY_IS_NAME);
	else
		guile_place_of(reader, key, place);
}
