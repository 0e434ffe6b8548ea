#include "guile_calls.h"

enum { NOTE_BITS = 16, NAME_BITS = 13, KEPT_VARIABLES = 4 };

/* Threads share the table, and a note that another thread overwrites is merely lost. */
static struct note {
	_Atomic uintptr_t owner; /* the thread and the depth */
	const char *_Atomic name;
	_Atomic uintptr_t outer; /* the depth of the next note */
	_Atomic uintptr_t return_address, variables[KEPT_VARIABLES];
} * _Atomic notes;

/* The names of procedures by their bodies. `check` proves an entry whole, and of this era. */
static struct known_name {
	_Atomic uintptr_t check, name;
} * names;

#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static uintptr_t owner_of(const struct guile_stack *stack, uintptr_t depth)
{
	return stack->thread * 0x9e3779b97f4a7c15 + depth;
}

/* Frames are at least two words apart. */
static struct note *note_of(const struct guile_stack *stack, uintptr_t depth)
{
	const uintptr_t owner = owner_of(stack, depth);
	return &notes[((owner >> 32) + depth / 2) % (1U << NOTE_BITS)];
}

/* Returns the caller's first variable. The others follow downwards, as far as `*count` says. */
static const uintptr_t *callers_variables(const struct guile_stack *stack, const uintptr_t *frame,
                                          size_t *count)
{
	const uintptr_t header = (uintptr_t)stack->return_address + 2, link = frame[header - 1];
	*count = link < header || link > (uintptr_t)(stack->top - frame) ? 0 : link - header;
	*count = *count < KEPT_VARIABLES ? *count : KEPT_VARIABLES;
	return frame + (*count ? link - 1 : 0);
}

/* A collection overwrites the variables that a frame no longer needs. */
const char *guile_calls_take(const struct guile_stack *stack, uintptr_t *depth)
{
	struct note *note = note_of(stack, *depth);
	const uintptr_t *frame = stack->top - *depth, outer = GET(note->outer);
	const bool is_own = GET(note->owner) == owner_of(stack, *depth) && outer < *depth;
	*depth = is_own ? outer : 0;
	if (!is_own || GET(note->return_address) != frame[stack->return_address])
		return NULL;
	size_t count;
	const uintptr_t *variables = callers_variables(stack, frame, &count);
	for (size_t i = 0; i < count; i++, variables--)
		if (*variables != GET(note->variables[i]) && *variables != GUILE_UNSPECIFIED)
			return NULL;
	return GET(note->name);
}

/* `do` and most named lets give these names to loops, which say less than the enclosing name. */
static const char *name_of(struct reader *reader, uintptr_t closure)
{
	const char *name = guile_eval_name(reader, closure);
	return name && strcmp(name, "loop") != 0 && strcmp(name, "lp") != 0 ? name : NULL;
}

static bool find_name(const struct frame_walk *walk, uintptr_t closure, uintptr_t body,
                      const char **name)
{
	struct known_name *known = &names[body * 0x9e3779b97f4a7c15 >> (64 - NAME_BITS)];
	const uintptr_t seed = body + (reader_era(walk->reader) << 44), cached = GET(known->name);
	*name = (const char *)cached;
	if (GET(known->check) == (seed ^ cached * 0x9e3779b97f4a7c15))
		return true;
	if (!walk->is_locked)
		return false;
	*name = name_of(walk->reader, closure);
	SET(known->name, (uintptr_t)*name);
	SET(known->check, seed ^ (uintptr_t)*name * 0x9e3779b97f4a7c15);
	return true;
}

static void reserve_tables(const struct target *target)
{
	if ((names = target->reserve(target, sizeof *names << NAME_BITS)))
		notes = target->reserve(target, sizeof *notes << NOTE_BITS);
}

bool guile_calls_note(const struct frame_walk *walk, const struct guile_stack *stack,
                      uintptr_t depth, unsigned body)
{
	const uintptr_t *frame = stack->top - depth, closure = frame[-1];
	const char *name = NULL;
	if (!notes && walk->is_locked)
		reserve_tables(walk->reader->target);
	if (!notes)
		return walk->is_locked;
	if (guile_is_address(closure) &&
	    !find_name(walk, closure, ((const uintptr_t *)closure)[body], &name))
		return false;
	if (!name)
		return true;
	while (*stack->noted >= depth)
		guile_calls_drop(stack);
	struct note *note = note_of(stack, depth);
	size_t count;
	const uintptr_t *variables = callers_variables(stack, frame, &count);
	SET(note->owner, owner_of(stack, depth));
	SET(note->name, name);
	SET(note->outer, *stack->noted);
	SET(note->return_address, frame[stack->return_address]);
	for (size_t i = 0; i < count; i++)
		SET(note->variables[i], *variables--);
	*stack->noted = depth;
	return true;
}

void guile_calls_drop(const struct guile_stack *stack)
{
	const uintptr_t depth = *stack->noted;
	struct note *note = note_of(stack, depth);
	const uintptr_t outer = GET(note->outer);
	*stack->noted = GET(note->owner) == owner_of(stack, depth) && outer < depth ? outer : 0;
}
