/* Pairs the holders of two snapshots. Children are paired by their fields and their types. */
#include "answer.h"
#include "holder_names.h"
#include "holders.h"

struct pairing {
	struct holder_change change;
	GPtrArray *sides[2]; /* the children of the holders with one key, in the earlier and the
	                        later snapshot */
};

static void pairing_free(void *data)
{
	struct pairing *pairing = data;
	g_ptr_array_unref(pairing->sides[0]);
	g_ptr_array_unref(pairing->sides[1]);
	g_clear_pointer(&pairing->change.children, g_ptr_array_unref);
	g_free(pairing);
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* A group's name has only some of its roots, in an order that may change, so its key has them all.
 */
static char *key_of(const struct holder *holder, bool is_same_run)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	for (unsigned i = 0; i < (holder->sharers ? holder->sharers->len : 1); i++) {
		const struct holder *named = holder->sharers ? holder->sharers->pdata[i] : holder;
		g_ptr_array_add(names, is_same_run ? g_strdup(named->name)
		                                   : root_name_in_any_run(named->name));
	}
	g_ptr_array_sort(names, by_text);
	g_ptr_array_add(names, g_strdup(holder->field ? holder->field : ""));
	g_ptr_array_add(names, NULL);
	return g_strjoinv("\n", (char **)names->pdata);
}

static int largest_gain_first(const void *left, const void *right)
{
	const struct holder_change *a = *(void *const *)left, *b = *(void *const *)right;
	if (holder_gain(a) != holder_gain(b))
		return holder_gain(a) > holder_gain(b) ? -1 : 1;
	if (a->after.bytes != b->after.bytes)
		return a->after.bytes > b->after.bytes ? -1 : 1;
	return strcmp(a->holder->name, b->holder->name);
}

static void add_side(GPtrArray *changes, GHashTable *by_key, const GPtrArray *holders, int side,
                     const char *type, bool is_same_run)
{
	FOR_EACH (const struct holder, holder, holders) {
		const struct amount amount = holder_amount(holder, type);
		if (!amount.objects)
			continue;
		g_autofree char *key = key_of(holder, is_same_run);
		struct pairing *pairing = g_hash_table_lookup(by_key, key);
		if (!pairing) {
			pairing = g_memdup2(
			        &(struct pairing){.sides = {g_ptr_array_new(), g_ptr_array_new()}},
			        sizeof *pairing);
			g_hash_table_insert(by_key, g_steal_pointer(&key), pairing);
			g_ptr_array_add(changes, pairing);
		}
		struct amount *sum = side ? &pairing->change.after : &pairing->change.before;
		if (!sum->name)
			sum->name = (pairing->change.holder = holder)->name;
		sum->objects += amount.objects;
		sum->bytes += amount.bytes;
		if (!type)
			g_ptr_array_extend(pairing->sides[side], holder->children, NULL, NULL);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the depth of the holders */
static GPtrArray *compare(const GPtrArray *before, const GPtrArray *after, const char *type,
                          bool is_same_run)
{
	GPtrArray *changes = g_ptr_array_new_with_free_func(pairing_free);
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	add_side(changes, by_key, before, 0, type, is_same_run);
	add_side(changes, by_key, after, 1, type, is_same_run);
	FOR_EACH (struct pairing, pairing, changes)
		pairing->change.children =
		        compare(pairing->sides[0], pairing->sides[1], type, is_same_run);
	g_ptr_array_sort(changes, largest_gain_first);
	return changes;
}

GPtrArray *holders_compare(const struct holders *before, const struct holders *after,
                           const char *type)
{
	g_autoptr(GPtrArray) earlier = holders_tops(before);
	g_autoptr(GPtrArray) later = holders_tops(after);
	return compare(earlier, later, type, before->why->model == after->why->model);
}
