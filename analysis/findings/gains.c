#include "gains.h"

#include "heap/generation.h"
#include "names/names.h"

enum { MOST_NAMED = 3, FIELDS_DEPTH = 8 };
/* The middle of the growth, as shares of it. Objects born later may yet be dropped. */
static const double middle_from = 0.3, middle_to = 0.8;
/* Two snapshots that span less of the growth show mostly noise. */
static const double least_span = 0.15;

/* A span is the share of the growth that a test sees, by which its figures are scaled up. */
struct gains {
	struct finder *finder;
	const struct process *process;
	const struct snapshot *snapshot; /* the later one */
	struct holders *later, *earlier; /* the second may be null */
	double span;
	struct snapshot *generation; /* of the middle; if this is null, so is `middle` */
	struct why *middle;
	struct why *whole;      /* the paths in all of `snapshot`; null until they are needed */
	struct holders *fields; /* the deeper levels of `generation`; null until they are needed */
};

static struct holders *holders_in(const struct gains *gains, const struct snapshot *snapshot,
                                  unsigned depth)
{
	return holders_new(
	        gains->process->model,
	        &(struct why_choice){.process = gains->process, .only = snapshot, .depth = depth},
	        gains->finder->report->symbols, NULL);
}

static struct why *paths_in(const struct gains *gains, const struct snapshot *snapshot)
{
	return why_new(gains->process->model,
	               &(struct why_choice){.process = gains->process,
	                                    .only = snapshot,
	                                    .needs_no_retained = true},
	               gains->finder->report->symbols, NULL);
}

static void find_earlier(struct gains *gains, uint64_t first_id, uint64_t end_id)
{
	const double length = (double)(end_id - first_id);
	const struct snapshot *best = NULL;
	FOR_EACH (const struct snapshot, snapshot, gains->process->snapshots)
		if (snapshot->begun && snapshot->ended && !snapshot->has_gaps &&
		    (double)snapshot->young_id <= (double)end_id - least_span * length &&
		    (!best || snapshot->young_id > best->young_id))
			best = snapshot;
	if (!best)
		return;
	gains->earlier = holders_in(gains, best, 1);
	gains->span = MIN((double)(end_id - best->young_id) / length, 1);
}

/* Looks at the stretch in which all the growers grew. Ids serve as the measure of the run. */
static void compare_within(struct gains *gains, const struct course *course,
                           const GPtrArray *growers)
{
	const uint64_t end_id = MIN(gains->snapshot->young_id, gains->process->trend.next_id);
	uint64_t first_id = 0;
	FOR_EACH (const struct grower, grower, growers) {
		const uint64_t own = course->moments[grower->growth.first].next_id;
		first_id = own < end_id ? MAX(first_id, own) : first_id;
	}
	if (!first_id)
		return;
	const double length = (double)(end_id - first_id);
	find_earlier(gains, first_id, end_id);
	gains->generation =
	        generation_new(gains->snapshot, first_id + (uint64_t)(middle_from * length),
	                       first_id + (uint64_t)(middle_to * length));
	gains->middle = paths_in(gains, gains->generation);
}

/*
 * Returns the grower by which the snapshot is chosen. One that is released before the exit is only
 * in an earlier snapshot, which has the other growers too.
 */
static const struct grower *leading_grower(const GPtrArray *growers)
{
	const struct grower *largest = growers->pdata[0];
	FOR_EACH (const struct grower, grower, growers)
		if (grower->is_released && grower->growth.gain > largest->growth.gain / 4)
			return grower;
	return largest;
}

struct gains *gains_new(struct finder *finder, const struct course *course,
                        const GPtrArray *growers)
{
	const struct grower *leader = leading_grower(growers);
	struct gains gains = {finder, course->process,
	                      .snapshot = choice_make(course->process, &(struct why_choice){0},
	                                              leader->name, finder->report->symbols)
	                                          .snapshot};
	if (!gains.snapshot || !(gains.later = holders_in(&gains, gains.snapshot, 1)))
		return NULL;
	compare_within(&gains, course, growers);
	return g_memdup2(&gains, sizeof gains);
}

void gains_free(struct gains *gains)
{
	if (!gains)
		return;
	holders_free(gains->later);
	holders_free(gains->earlier);
	holders_free(gains->fields);
	why_free(gains->middle);
	why_free(gains->whole);
	generation_free(gains->generation);
	g_free(gains);
}

static unsigned count_roots(const struct holder *holder)
{
	return holder->sharers ? holder->sharers->len : 1;
}

static const char *root_name(const struct holder *holder, unsigned index)
{
	return (holder->sharers ? (const struct holder *)holder->sharers->pdata[index] : holder)
	        ->name;
}

static bool has_root(const struct holder *holder, const char *name)
{
	for (unsigned i = 0; i < count_roots(holder); i++)
		if (strcmp(root_name(holder, i), name) == 0)
			return true;
	return false;
}

/*
 * When a second root comes to point into a structure, its objects move to a group without having
 * grown. So a holder's gain is capped by what each of its roots gained, alone and in all groups.
 */
static double net_gain(const GPtrArray *changes, const struct holder_change *change)
{
	double least = (double)holder_gain(change);
	for (unsigned i = 0; i < MIN(count_roots(change->holder), MOST_NAMED); i++) {
		double sum = 0;
		FOR_EACH (const struct holder_change, other, changes)
			sum += has_root(other->holder, root_name(change->holder, i))
			               ? (double)holder_gain(other)
			               : 0;
		least = MIN(least, sum);
	}
	return least;
}

static const struct holder_change *change_of(const GPtrArray *changes, const struct holder *holder)
{
	FOR_EACH (const struct holder_change, change, changes)
		if (change->holder == holder)
			return change;
	return NULL;
}

/* A buffer that is replaced as it grows has no objects from the middle of the growth. */
static bool has_middle(const struct gains *gains, const struct grower *grower)
{
	const struct answer answer =
	        gains->middle ? why_answer(gains->middle, grower->name) : (struct answer){0};
	if (answer.paths)
		g_ptr_array_unref(answer.paths);
	return (double)answer.bytes > grower->growth.gain / 20 && answer.objects > MOST_NAMED;
}

static int largest_first(const void *left, const void *right)
{
	const struct gain *a = left, *b = right;
	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* Once the larger holders account for the growth, a further one has passed both tests by chance. */
static GArray *keep_largest(GArray *found, double growth)
{
	g_array_sort(found, largest_first);
	const struct gain *all = (const struct gain *)found->data;
	unsigned named = 0;
	for (double sum = 0; named < MIN(found->len, MOST_NAMED) && sum < 0.85 * growth; named++) {
		if (named && all[named].bytes <= MAX(all[0].bytes / 5, 1))
			break;
		sum += all[named].bytes;
	}
	return g_array_set_size(found, named);
}

GArray *gains_by_holder(const struct gains *gains, const struct grower *grower)
{
	const char *subject = grower->is_one_line
	                              ? names_site(gains->finder->report->symbols, grower->site)
	                              : grower->name;
	const bool uses_middle = has_middle(gains, grower);
	/* In this comparison, `before` is the part of `after` that was born in the middle. */
	g_autoptr(GPtrArray) ages = holders_compare(
	        uses_middle ? gains->middle->holders : gains->later, gains->later, subject);
	g_autoptr(GPtrArray) changes = holders_compare(
	        gains->earlier ? gains->earlier : gains->later, gains->later, subject);
	GArray *found = g_array_new(FALSE, FALSE, sizeof(struct gain));
	FOR_EACH (const struct holder_change, age, ages) {
		struct gain gain = {age->holder, (double)age->after.bytes};
		const double least = grower->growth.gain / 16;
		if (gain.bytes < least)
			continue;
		if (uses_middle)
			gain.bytes = MIN(gain.bytes,
			                 (double)age->before.bytes / (middle_to - middle_from));
		/* A buffer may not have been replaced between the snapshots, so it need not have
		 * gained. */
		if (gains->earlier && change_of(changes, age->holder))
			gain.bytes = MIN(gain.bytes,
			                 MAX(net_gain(changes, change_of(changes, age->holder)) /
			                             gains->span,
			                     uses_middle ? 0 : 1));
		if (gain.bytes > 0 && count_roots(gain.holder))
			g_array_append_val(found, gain);
	}
	return keep_largest(found, grower->growth.gain);
}

static const struct step *root_of(const struct step *step)
{
	while (step->parent)
		step = step->parent;
	return step;
}

GPtrArray *gains_paths(struct gains *gains, const struct grower *grower,
                       const struct holder *holder)
{
	const bool uses_middle = has_middle(gains, grower);
	if (!uses_middle && !gains->whole)
		gains->whole = paths_in(gains, gains->snapshot);
	const struct why *why = uses_middle ? gains->middle : gains->whole;
	GPtrArray *paths = g_ptr_array_new();
	if (!why)
		return paths;
	const struct answer all = why_answer(why, grower->name);
	uint64_t bytes = 0;
	FOR_EACH (struct step, path, all.paths) {
		if (!has_root(holder, root_of(path)->name))
			continue;
		g_ptr_array_add(paths, path);
		bytes += path->bytes;
	}
	/* A path avoids suspect words, so it may begin at another root than the one that holds it.
	 */
	const bool are_elsewhere = uses_middle && bytes < all.bytes / 10;
	g_ptr_array_unref(are_elsewhere ? paths : all.paths);
	return are_elsewhere ? all.paths : paths;
}

/* The holders are in the order of their bytes, so this finds the largest that fits. */
static const struct holder *holder_named(const GPtrArray *holders, const char *name)
{
	FOR_EACH (const struct holder, holder, holders)
		if (strcmp(holder->name, name) == 0)
			return holder;
	return NULL;
}

const char *gains_field(struct gains *gains, const struct step *step)
{
	if (gains->generation && !gains->fields)
		gains->fields = holders_in(gains, gains->generation, FIELDS_DEPTH);
	if (!gains->fields)
		return NULL;
	g_autoptr(GPtrArray) steps = path_steps(step);
	const GPtrArray *level = gains->fields->roots;
	const struct holder *holder = NULL, *second = NULL;
	FOR_EACH (const struct step, each, steps) {
		if (!(holder = holder_named(level, each->name)))
			return NULL;
		FOR_EACH (const struct holder, other, level)
			second = each == step && !second && other != holder &&
			                         other->name == holder->name
			                 ? other
			                 : second;
		level = holder->children;
	}
	return holder && (!second || second->bytes < holder->bytes / 5) ? holder->field : NULL;
}
