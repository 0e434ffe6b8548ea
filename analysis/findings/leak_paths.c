#include "leak_paths.h"

#include "gains.h"
#include "names/names.h"

enum { SHARERS_NAMED = 3, LANDMARKS_NAMED = 4 };

struct following {
	struct finder *finder;
	const struct course *course;
	const GPtrArray *growers;
	struct gains *gains;
	GHashTable *joined; /* maps the id of a leak to that of the leak which it is a part of */
};

static struct grower *grower_named(const GPtrArray *growers, const char *name)
{
	FOR_EACH (struct grower, grower, growers)
		if (grower->name == name)
			return grower;
	return NULL;
}

/* Among a holder's larger paths to a type, this prefers one that lies below another grower. */
static const struct step *path_of(const struct following *following, const struct grower *grower,
                                  const struct holder *holder)
{
	g_autoptr(GPtrArray) paths = gains_paths(following->gains, grower, holder);
	const struct step *largest = paths->len ? paths->pdata[0] : NULL;
	FOR_EACH (const struct step, path, paths)
		for (const struct step *above = path->parent;
		     above->parent && path->bytes >= largest->bytes / 4; above = above->parent)
			if (above->name != grower->name &&
			    grower_named(following->growers, above->name))
				return path;
	return largest;
}

/* Returns the highest step of the path that is still a part of the leak. */
static const struct step *top_of(const GPtrArray *growers, const struct step *top)
{
	for (const struct step *above; (above = top->parent); top = above)
		if (!(above->parent && grower_named(growers, above->name)) && !above->is_gap &&
		    above->objects < MANY_OBJECTS && (top->direct < MANY_OBJECTS || !above->parent))
			break;
	return top;
}

static void prepend_fields(GString *text, struct gains *gains, const struct step *step)
{
	g_autoptr(GString) own = g_string_new(NULL);
	const char *field = g_hash_table_size(step->fields) > 1 ? gains_field(gains, step) : NULL;
	if (field)
		g_string_printf(own, "%s%s", *field == '[' ? "" : ".", field);
	else
		step_append_fields(own, step);
	g_string_prepend(text, own->str);
}

static void append_root(GString *text, const char *name)
{
	g_string_append_printf(text, "%s%s%s", text->len ? " and " : "",
	                       g_str_has_prefix(name, "stack of ") ? "the " : "", name);
}

/* Appends a path's root, and the last structure and field before the leak. Returns the root. */
static const char *append_path(GString *text, const struct following *following,
                               const struct step *top)
{
	g_autoptr(GPtrArray) steps = path_steps(top);
	g_autoptr(GString) fields = g_string_new(NULL);
	const struct step *root = steps->pdata[0];
	append_root(text, root->name);
	/* An array has no name of its own, so it goes by the field that holds it. */
	for (; top->parent && top->fields && *fields->str != '.'; top = top->parent)
		prepend_fields(fields, following->gains, top);
	if (top->parent && *fields->str == '.')
		g_string_append_printf(text, ", through %s ", top->name);
	if (!top->parent || *fields->str == '.')
		g_string_append(text, fields->str);
	return root->name;
}

/* In a lazy language the landmarks say how a root holds a leak. Returns null if there are none. */
static const char *append_landmarks(GString *text, const struct step *path)
{
	g_autoptr(GPtrArray) steps = path_steps(path);
	const struct step *root = steps->pdata[0];
	unsigned count = 0;
	FOR_EACH (const struct step, step, steps) {
		if (!step->landmark || count == LANDMARKS_NAMED)
			continue;
		if (!count)
			append_root(text, root->name);
		g_string_append_printf(text, "%s%s%s", count++ ? " -> " : ", through ",
		                       *step->landmark == '[' ? "" : ".", step->landmark);
	}
	return count ? root->name : NULL;
}

/* In an interpreter, many roots may reach one web of objects, by paths that say little. */
static bool is_tangled(const struct holder *holder)
{
	return holder->sharers && holder->sharers->len > SHARERS_NAMED;
}

static void append_holder(GString *text, const struct following *following,
                          const struct holder *holder, const struct step *path)
{
	const char *named = path ? append_landmarks(text, path) : NULL;
	if (path && !named)
		named = append_path(text, following, top_of(following->growers, path));
	unsigned count = named != NULL;
	if (!holder->sharers) {
		if (g_strcmp0(named, holder->name) != 0)
			append_root(text, holder->name);
		return;
	}
	FOR_EACH (const struct holder, sharer, holder->sharers)
		if (g_strcmp0(sharer->name, named) != 0 && (!count++ || !is_tangled(holder)))
			append_root(text, sharer->name);
	if (is_tangled(holder))
		g_string_append_printf(text, " and %u other root%s", count - 1,
		                       text_plural(count - 1));
}

/* Steps of one path in different trees must give one id, so the id is made of their names. */
static const void *leak_id(const struct process *process, const struct step *top)
{
	const bool is_in_array = top->parent && !top->parent->parent && top->direct >= MANY_OBJECTS;
	g_autoptr(GString) names = g_string_new(NULL);
	for (const struct step *step = is_in_array ? top->parent : top; step; step = step->parent)
		g_string_append_printf(names, "%s\n", step->name);
	return model_text(process->model, names->str);
}

/* Returns the user's site that gained most of a type while the grower grew, or null. */
static const struct site *own_site_of(const struct following *following,
                                      const struct grower *grower, const char *type)
{
	struct symbols *symbols = following->finder->report->symbols;
	const struct site *best = NULL;
	double most = 0;
	FOR_EACH (const struct site, site, following->course->process->sites) {
		const double gain = course_bytes(following->course, grower->curve.count - 1, site) -
		                    course_bytes(following->course, grower->growth.first, site);
		if (gain > most && names_type(symbols, site) == type &&
		    names_is_own(symbols, site)) {
			most = gain;
			best = site;
		}
	}
	return best;
}

/* Sets what the steps from a path's end up to the top of its leak say about the grower. */
static void read_path(const struct following *following, struct grower *grower,
                      const struct step *path)
{
	const struct step *top = top_of(following->growers, path);
	const bool needs_keeper = !names_is_own(following->finder->report->symbols, grower->site);
	for (const struct step *above = path->parent; above != top->parent; above = above->parent) {
		struct grower *other = grower_named(following->growers, above->name);
		/* If the type recurs on the path, its parent is the one above its first step. */
		if (!grower->parent || other == grower)
			grower->parent = other == grower ? NULL : other;
		if (needs_keeper && !grower->keeper && above->name != grower->name)
			grower->keeper = own_site_of(following, grower, above->name);
	}
	grower->leak = leak_id(grower->part.process, top);
}

static void follow(const struct following *following, struct grower *grower)
{
	g_autoptr(GArray) gains = gains_by_holder(following->gains, grower);
	g_autoptr(GString) text = g_string_new(NULL);
	FOR_EACH_ITEM (const struct gain, gain, gains) {
		const struct step *path = path_of(following, grower, gain->holder);
		if (path && !grower->leak) {
			read_path(following, grower, path);
			grower->leak = is_tangled(gain->holder) ? gain->holder->name : grower->leak;
		} else if (path && grower_is_record(grower)) {
			/* One kind of record that leaks into two holders is one finding. */
			g_hash_table_insert(following->joined,
			                    (void *)leak_id(grower->part.process,
			                                    top_of(following->growers, path)),
			                    (void *)grower->leak);
		}
		append_holder(text, following, gain->holder, path);
		grower->holders += gain->holder->sharers && !is_tangled(gain->holder)
		                           ? gain->holder->sharers->len
		                           : 1;
		grower->is_shared = gains->len == 1 && gain->holder->sharers;
	}
	grower->holder = text->len ? model_text(grower->part.process->model, text->str) : NULL;
}

void leak_paths_follow(struct finder *finder, const struct course *course, const GPtrArray *growers)
{
	g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
	const struct following following = {finder, course, growers,
	                                    gains_new(finder, course, growers), joined};
	FOR_EACH (struct grower, grower, growers)
		if (following.gains)
			follow(&following, grower);
	FOR_EACH (struct grower, grower, growers)
		if (g_hash_table_contains(joined, grower->leak))
			grower->leak = g_hash_table_lookup(joined, grower->leak);
	gains_free(following.gains);
}
