#include "leaks.h"

#include "heap/sources.h"
#include "leak_paths.h"

#include <math.h>

enum {
	LARGEST_CELL = 32, /* bytes */
	MOST_PARTS = 4,    /* of one type, to each object that holds them */
	BYTES_SEARCHED = 1024,
};

static double objects_gained(const struct grower *grower)
{
	return grower->growth.gain / MAX(grower->size, 1);
}

/* Without a snapshot, the holders are guessed. */

static bool is_in_step(const struct grower *holder, const struct grower *part)
{
	const double ratio = objects_gained(part) / objects_gained(holder);
	return ratio < MOST_PARTS + 0.5 && fabs(ratio - round(ratio)) < 0.15 * round(ratio);
}

/*
 * Judges by the holder's declared fields. For text and untyped objects, it judges by their counts
 * and by the functions that allocate them.
 */
static bool may_hold(struct sources *sources, const struct grower *holder,
                     const struct grower *part)
{
	const struct typed typed = sources_site_type(sources, holder->part.process, holder->site);
	bool has_untyped_pointer = false;
	for (uint64_t offset = 0; typed.shape && (double)offset < MIN(holder->size, BYTES_SEARCHED);
	     offset += HEAP_WORD) {
		const struct word word = view_word(typed_view(typed), offset, NULL);
		g_free(word.name);
		if (word.target && g_strcmp0(word.target->name, part->name) == 0)
			return true;
		has_untyped_pointer |=
		        word.kind == WORD_POINTER && !(word.target && word.target->fields);
	}
	if (typed.shape)
		return has_untyped_pointer && is_in_step(holder, part) &&
		       (!grower_is_record(part) || holder->size <= LARGEST_CELL);
	return !grower_is_record(part) && is_in_step(holder, part) &&
	       (grower_is_record(holder) || holder->growth.gain >= part->growth.gain) &&
	       (grower_is_record(holder) ||
	        holder->site->names->function == part->site->names->function);
}

static bool is_below(const struct grower *grower, const struct grower *other)
{
	while (grower && grower != other)
		grower = grower->parent;
	return grower;
}

static void guess_parents(struct finder *finder, const GPtrArray *growers)
{
	struct sources *sources = sources_new(finder->report->symbols);
	FOR_EACH (struct grower, part, growers)
		FOR_EACH (struct grower, holder, growers)
			if (!part->leak && !part->parent && !is_below(holder, part) &&
			    may_hold(sources, holder, part))
				part->parent = holder;
	sources_free(sources);
	FOR_EACH (struct grower, grower, growers) {
		const struct grower *top = grower;
		while (!top->leak && top->parent)
			top = top->parent;
		grower->leak = top->leak ? top->leak : top;
	}
}

/* Choosing the head of a leak. */

static bool holds_any(const GPtrArray *growers, const struct grower *grower)
{
	FOR_EACH (struct grower, other, growers)
		if (other->parent == grower)
			return true;
	return false;
}

/* Returns true for a list's cell or a table's array, which exists only to hold other objects. */
static bool is_container(const GPtrArray *growers, const struct grower *grower)
{
	FOR_EACH (struct grower, held, growers)
		if (held->parent == grower &&
		    (objects_gained(grower) * MANY_OBJECTS < objects_gained(held) ||
		     (grower->size <= LARGEST_CELL &&
		      (grower_is_record(held) ||
		       (!*held->site->type && holds_any(growers, held))) &&
		      is_in_step(grower, held) &&
		      objects_gained(held) < 1.5 * objects_gained(grower))))
			return true;
	return false;
}

static bool is_better_head(const GPtrArray *growers, const struct grower *a, const struct grower *b)
{
	if (grower_is_record(a) && grower_is_record(b) && a->holders != b->holders)
		return a->holders > b->holders;
	if (is_container(growers, a) != is_container(growers, b))
		return is_container(growers, b);
	if (grower_is_record(a) != grower_is_record(b))
		return grower_is_record(a);
	return is_below(b, a) || (!is_below(a, b) && a->growth.gain > b->growth.gain);
}

/* Two types may each hold the other, on different paths. */
static void break_loops(const GPtrArray *growers)
{
	FOR_EACH (struct grower, grower, growers) {
		const struct grower *above = grower->parent;
		for (unsigned steps = 0; above && above != grower && steps < growers->len; steps++)
			above = above->parent;
		grower->parent = above == grower ? NULL : grower->parent;
	}
}

void leaks_find(struct finder *finder, const struct course *course, const GPtrArray *growers)
{
	leak_paths_follow(finder, course, growers);
	break_loops(growers);
	guess_parents(finder, growers);
	FOR_EACH (struct grower, grower, growers)
		FOR_EACH (struct grower, other, growers)
			if (other->leak == grower->leak &&
			    (!grower->head || is_better_head(growers, other, grower->head)))
				grower->head = other;
}
