/*
 * Finds the expressions that a thread is evaluating.
 *
 * Nix keeps no stack of them. Each one is only the `this` of a virtual call of Expr::eval() or
 * Expr::maybeThunk(), and the compiler drops that pointer once it has no more use for it. So the
 * slots of those two functions in the vtables are led through stubs. A stub notes the expression,
 * and jumps to Nix's function. It leaves no frame, so the program's stack, its exceptions and its
 * depth of recursion stay as they were.
 *
 * A note is filed under the address at which the call's frame ends, and has the call's return
 * address. Nothing removes it. A walk over the machine's frames takes a note only if a live frame
 * has both of those addresses. Such a note cannot be stale, because that call went through a stub.
 * No two frames of one stack share a note, since Nix limits its stack to 64 MiB.
 */
#include "nix.h"

#include <elf.h>

enum { WORD = sizeof(uintptr_t) };

/* Each further call in a stack costs every allocation about six of the machine's frames. */
enum { MOST_CALLS = 32 };

typedef uintptr_t method(uintptr_t expression, uintptr_t evaluator, uintptr_t environment,
                         uintptr_t result);

enum { STUBS = 64 };

static method *originals[STUBS];
static size_t stubs_used;
static struct frame_filter filter;
static _Atomic uintptr_t last_evaluator;
static uintptr_t vtable_of_call;
static _Atomic enum { UNPREPARED, PREPARED, FAILED } progress;

#define STUB(number)                                                                               \
	static uintptr_t stub_##number(uintptr_t expression, uintptr_t evaluator,                  \
	                               uintptr_t environment, uintptr_t result)                    \
	{                                                                                          \
		*call_note_at(filter.notes, (uintptr_t)__builtin_dwarf_cfa()) =                    \
		        (struct call_note){(uintptr_t)__builtin_return_address(0), expression};    \
		atomic_store_explicit(&last_evaluator, evaluator, memory_order_relaxed);           \
		return originals[0##number](expression, evaluator, environment, result);           \
	}
#define STUB_NAME(number) stub_##number,
/* clang-format off */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define ALL(X) EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)
/* clang-format on */

ALL(STUB)
static method *const stubs[STUBS] = {ALL(STUB_NAME)};

/* The vtables lie in the part of the module that becomes read-only after relocation. */
static void find_classes(struct reader *reader)
{
	const struct module_range data =
	        module_segment(reader->target, &nix_state(reader)->module, PT_GNU_RELRO, 0);
	const uintptr_t *words = (const uintptr_t *)data.start;
	/* A vtable follows a zero and the address of its type information. */
	for (size_t at = 2; at < data.size / WORD; at++)
		if (!words[at - 2] && words[at - 1] - data.start < data.size)
			nix_class_of(reader, data.start + at * WORD);
}

static const uintptr_t *vtable_named(const struct reader *reader, const char *name)
{
	const struct nix_class *classes = nix_state(reader)->classes;
	for (size_t i = 0; i < NIX_CLASSES && classes[i].vtable; i++)
		if (strcmp(classes[i].name, name) == 0)
			return (const uintptr_t *)classes[i].vtable;
	return NULL;
}

/*
 * After the two destructors come three functions that every class has its own version of, and the
 * last of those is eval(). maybeThunk() comes next, and is overridden by constants but not by sets.
 */
static bool has_known_slots(const struct reader *reader)
{
	const uintptr_t *call = vtable_named(reader, "ExprCall"),
	                *set = vtable_named(reader, "ExprAttrs"),
	                *number = vtable_named(reader, "ExprInt");
	if (!call || !set || !number || nix_state(reader)->classes[NIX_CLASSES - 1].vtable)
		return false;
	for (size_t slot = 2; slot <= NIX_EVAL; slot++)
		if (call[slot] == set[slot])
			return false;
	return call[NIX_MAYBE_THUNK] == set[NIX_MAYBE_THUNK] &&
	       call[NIX_MAYBE_THUNK] != number[NIX_MAYBE_THUNK];
}

static bool lead_through_stub(const struct target *target, uintptr_t slot)
{
	method *original = *(method *const *)slot;
	size_t number = 0;
	while (number < stubs_used && originals[number] != original)
		number++;
	if (number == STUBS)
		return false;
	originals[number] = original;
	stubs_used += number == stubs_used;
	return target->patch(target, slot, (uintptr_t)stubs[number]);
}

static bool prepare(struct reader *reader)
{
	const struct target *target = reader->target;
	const struct nix_class *classes = nix_state(reader)->classes;
	find_classes(reader);
	if (!has_known_slots(reader) || !(filter.notes = target->reserve(target, CALL_NOTE_BYTES)))
		return false;
	vtable_of_call = (uintptr_t)vtable_named(reader, "ExprCall");
	for (const struct nix_class *class = classes; class->vtable; class ++)
		for (size_t slot = NIX_EVAL; slot <= NIX_MAYBE_THUNK; slot++)
			if (!lead_through_stub(target, class->vtable + slot * WORD))
				return false;
	return true;
}

static __attribute__((noinline)) uintptr_t begin(struct frame_walk *walk)
{
	if (progress == UNPREPARED && !walk->is_locked)
		return FRAMES_NEED_LOCK;
	if (progress == UNPREPARED)
		progress = prepare(walk->reader) ? PREPARED : FAILED;
	return FRAMES_END;
}

static __attribute__((noinline)) uintptr_t next_call(struct frame_walk *walk)
{
	uintptr_t address = FRAMES_CUT;
	while (walk->depth <= MOST_CALLS &&
	       (address = walk->step(walk, &filter)) > FRAMES_NEED_LOCK) {
		const uintptr_t expression = call_note_at(filter.notes, walk->machine.stack)->word;
		if (*(const uintptr_t *)expression == vtable_of_call)
			return expression;
	}
	return address;
}

/* The first frame is the innermost expression that has a place. The others are the calls. */
uintptr_t nix_next_frame(struct frame_walk *walk)
{
	if (__builtin_expect(progress != PREPARED, 0))
		return begin(walk);
	if (walk->has_site)
		return next_call(walk);
	const uintptr_t address = walk->step(walk, &filter);
	return address > FRAMES_NEED_LOCK ? call_note_at(filter.notes, walk->machine.stack)->word
	                                  : address;
}

void nix_describe_frame(struct reader *reader, uintptr_t key, struct source_place *place)
{
	nix_use_evaluator(reader, last_evaluator);
	nix_place_of(reader, key, place);
}
