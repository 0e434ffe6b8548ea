#include "leaks.h"

#include "heap/answer.h"

#include <math.h>

enum {
	MANY = 16, /* a type with fewer objects on a path is the structure that holds the leak */
	LARGEST_CELL = 32, /* bytes */
	MOST_PARTS = 4,    /* of one type, to each object that holds them */
	BYTES_SEARCHED = 1024,
};

static double objects_gained(const struct grower *grower)
{
	return grower->gain / MAX(grower->size, 1);
}

/* Returns true for a type that a programmer declared, and false for text, an array or no type. */
static bool is_record(const struct grower *grower)
{
	return *grower->site->type &&
	       !language_has_container(language_of_site(grower->site), grower->name);
}

/* With a snapshot, the paths show which grower holds which. */

static struct grower *grower_named(const GPtrArray *growers, const char *name)
{
	FOR_EACH (struct grower, grower, growers)
		if (grower->name == name)
			return grower;
	return NULL;
}

static const struct step *root_of(const struct step *step)
{
	while (step && step->parent)
		step = step->parent;
	return step;
}

/*
 * Chooses the path that explains a type's growth. Among the paths large enough to hold that growth,
 * it prefers one below another grower, and then one from the root of the largest leak. Otherwise it
 * takes the largest path.
 */
static const struct step *path_of(const struct why *why, const GPtrArray *growers,
                                  const struct grower *grower, const struct step *likely_root)
{
	g_autoptr(GPtrArray) paths = why_answer(why, grower->name).paths;
	FOR_EACH (const struct step, path, paths)
		for (const struct step *above = path->parent;
		     above->parent && (double)path->bytes >= grower->gain / 2;
		     above = above->parent)
			if (above->name != grower->name && grower_named(growers, above->name))
				return path;
	FOR_EACH (const struct step, path, paths)
		if (root_of(path) == likely_root && (double)path->bytes >= grower->gain * 0.8)
			return path;
	return paths->len ? paths->pdata[0] : NULL;
}

static const char *holder_of(struct finder *finder, const struct process *process,
                             const struct step *top)
{
	g_autoptr(GPtrArray) steps = path_steps(top);
	const struct step *root = steps->pdata[0];
	GString *text = g_string_new(root->root_kind == ROOT_STACK ? "the " : "");
	g_autoptr(GString) fields = g_string_new(NULL);
	g_string_append(text, finder_shortened(finder, root->name));
	/* An array has no name of its own, so it goes by the field that holds it. */
	for (; top->parent && top->fields && *fields->str != '.'; top = top->parent) {
		g_autoptr(GString) own = g_string_new(NULL);
		step_append_fields(own, top);
		g_string_prepend(fields, own->str);
	}
	if (top->parent && *fields->str == '.')
		g_string_append_printf(text, ", through %s ", finder_shortened(finder, top->name));
	if (!top->parent || *fields->str == '.')
		g_string_append(text, fields->str);
	const char *holder = model_text(process->model, text->str);
	g_string_free(text, TRUE);
	return holder;
}

static void follow_path(struct finder *finder, const GPtrArray *growers, struct grower *grower,
                        const struct step *top)
{
	for (const struct step *above; (above = top->parent); top = above) {
		struct grower *other = above->parent ? grower_named(growers, above->name) : NULL;
		if (!other && !above->is_gap && above->objects < MANY &&
		    (top->direct < MANY || !above->parent))
			break;
		/* If the type recurs on the path, its parent is the one above its first step. */
		grower->parent = other == grower ? NULL : grower->parent ? grower->parent : other;
	}
	const bool is_in_array = top->parent && !top->parent->parent && top->direct >= MANY;
	grower->leak = is_in_array ? top->parent : top;
	grower->holder = holder_of(finder, grower->part.process, top);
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
		       (!is_record(part) || holder->size <= LARGEST_CELL);
	return !is_record(part) && is_in_step(holder, part) &&
	       (is_record(holder) || holder->gain >= part->gain) &&
	       (is_record(holder) || holder->site->names.function == part->site->names.function);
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
		    (objects_gained(grower) * MANY < objects_gained(held) ||
		     (grower->size <= LARGEST_CELL &&
		      (is_record(held) || (!*held->site->type && holds_any(growers, held))) &&
		      is_in_step(grower, held) &&
		      objects_gained(held) < 1.5 * objects_gained(grower))))
			return true;
	return false;
}

static bool is_better_head(const GPtrArray *growers, const struct grower *a, const struct grower *b)
{
	if (is_container(growers, a) != is_container(growers, b))
		return is_container(growers, b);
	if (is_record(a) != is_record(b))
		return is_record(a);
	return is_below(b, a) || (!is_below(a, b) && a->gain > b->gain);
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

void leaks_find(struct finder *finder, const struct process *process, const GPtrArray *growers)
{
	const struct grower *largest = growers->pdata[0];
	FOR_EACH (struct grower, grower, growers)
		largest = grower->gain > largest->gain ? grower : largest;
	const struct why_choice choice = {
	        .process = process, .favoured = largest->name, .needs_no_retained = true};
	struct why *why = process->snapshots
	                          ? why_new(process->model, &choice, finder->report->symbols, NULL)
	                          : NULL;
	const struct step *likely_root = why ? root_of(path_of(why, growers, largest, NULL)) : NULL;
	FOR_EACH (struct grower, grower, growers) {
		const struct step *path = why ? path_of(why, growers, grower, likely_root) : NULL;
		if (path && (double)path->bytes >= grower->gain / MANY)
			follow_path(finder, growers, grower, path);
	}
	break_loops(growers);
	guess_parents(finder, growers);
	FOR_EACH (struct grower, grower, growers)
		FOR_EACH (struct grower, other, growers)
			if (other->leak == grower->leak &&
			    (!grower->head || is_better_head(growers, other, grower->head)))
				grower->head = other;
	why_free(why);
}
