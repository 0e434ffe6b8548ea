#include "loops.h"

/*
 * A loop is unfolded if it brings at least one in this many of its step's objects, and fewer than
 * one in this many of its edges were taken on a second lap.
 */
enum { FEW = 16 };

/* Finding the paths again is worth following this many edges for each object of the largest such
 * loop. */
enum { EDGES_FOR_ONE_OBJECT = 100000 };

enum { LAP_BITS = sizeof(laps_t) * CHAR_BIT };

struct loop {
	struct step *from, *to;
	uint64_t taken, again;
};

struct loops {
	GPtrArray *all;
	GHashTable *known;
	GHashTable *arrivals; /* the number of edges into each step */
	uint64_t taken;       /* and into all steps */
};

struct lap_rule loops_rule(const struct step *from, const struct step *to)
{
	if (to == from || to->parent == from || to->depth >= LAP_BITS)
		return (struct lap_rule){~(laps_t)0, 0};
	const laps_t own = (laps_t)1 << to->depth;
	return (struct lap_rule){own - 1, step_is_within(from, to) ? own : 0};
}

static guint loop_hash(const void *data)
{
	const struct loop *loop = data;
	return g_direct_hash(loop->from) * 31 + g_direct_hash(loop->to);
}

static gboolean loop_equal(const void *left, const void *right)
{
	const struct loop *a = left, *b = right;
	return a->from == b->from && a->to == b->to;
}

struct loops *loops_new(void)
{
	const struct loops loops = {g_ptr_array_new_with_free_func(g_free),
	                            g_hash_table_new(loop_hash, loop_equal),
	                            g_hash_table_new(NULL, NULL), 0};
	return g_memdup2(&loops, sizeof loops);
}

static uint64_t arrivals_at(const struct loops *loops, const struct step *step)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(loops->arrivals, step));
}

void loops_count(struct loops *loops, struct step *from, struct step *to, uint64_t taken,
                 uint64_t again)
{
	g_hash_table_insert(loops->arrivals, to, GSIZE_TO_POINTER(arrivals_at(loops, to) + taken));
	loops->taken += taken;
	if (!taken || !loops_rule(from, to).own)
		return;
	const struct loop wanted = {from, to, 0, 0};
	struct loop *loop = g_hash_table_lookup(loops->known, &wanted);
	if (!loop) {
		g_ptr_array_add(loops->all, loop = g_memdup2(&wanted, sizeof wanted));
		g_hash_table_add(loops->known, loop);
	}
	loop->taken += taken;
	loop->again += again;
}

static bool is_false(const struct loops *loops, const struct loop *loop)
{
	return loop->again * FEW < loop->taken && loop->taken * FEW >= arrivals_at(loops, loop->to);
}

bool loops_unfold(struct loops *loops, struct steps *steps)
{
	bool is_worth_it = false, has_unfolded = false;
	FOR_EACH (const struct loop, loop, loops->all)
		is_worth_it |=
		        loop->taken >= loops->taken / EDGES_FOR_ONE_OBJECT && is_false(loops, loop);
	FOR_EACH (const struct loop, loop, loops->all)
		if (is_worth_it && is_false(loops, loop))
			has_unfolded |= steps_unfold(steps, loop->from, loop->to);
	g_hash_table_unref(loops->arrivals);
	g_hash_table_unref(loops->known);
	g_ptr_array_unref(loops->all);
	g_free(loops);
	return has_unfolded;
}
