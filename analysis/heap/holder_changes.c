/* Pairs the holders of two snapshots. Children are paired by their fields and their types. */
#include "answer.h"
#include "holder_names.h"
#include "holders.h"

enum { MOST_REGROUPED = 20 };

struct pairing {
	struct holder_change change;
	char *key;           /* has a line for each name, in order, and then one for the field */
	GPtrArray *sides[2]; /* the children of the holders with one key, in the earlier and the
	                        later snapshot */
};

static void pairing_free(void *data)
{
	struct pairing *pairing = data;
	g_ptr_array_unref(pairing->sides[0]);
	g_ptr_array_unref(pairing->sides[1]);
	g_clear_pointer(&pairing->change.children, g_ptr_array_unref);
	g_free(pairing->key);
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
	g_ptr_array_add(names, g_strconcat(holder->is_spare ? "spare " : "", holder->field, NULL));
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
	return strcmp(((const struct pairing *)a)->key, ((const struct pairing *)b)->key);
}

/* Takes over the key. */
static struct pairing *pairing_for(GPtrArray *changes, GHashTable *by_key, char *key)
{
	struct pairing *pairing = g_hash_table_lookup(by_key, key);
	if (pairing) {
		g_free(key);
		return pairing;
	}
	pairing = g_new(struct pairing, 1);
	*pairing = (struct pairing){.key = key, .sides = {g_ptr_array_new(), g_ptr_array_new()}};
	g_hash_table_insert(by_key, key, pairing);
	g_ptr_array_add(changes, pairing);
	return pairing;
}

static void add_side(GPtrArray *changes, GHashTable *by_key, const GPtrArray *holders, int side,
                     const char *type, bool is_same_run)
{
	FOR_EACH (const struct holder, holder, holders) {
		const struct amount amount = holder_amount(holder, type);
		if (!amount.objects)
			continue;
		struct pairing *pairing = pairing_for(changes, by_key, key_of(holder, is_same_run));
		struct amount *sum = side ? &pairing->change.after : &pairing->change.before;
		if (!sum->name)
			sum->name = (pairing->change.holder = holder)->name;
		sum->objects += amount.objects;
		sum->bytes += amount.bytes;
		if (!type)
			g_ptr_array_extend(pairing->sides[side], holder->children, NULL, NULL);
	}
}

/* Returns the share of their roots that two holders have in common. */
static double likeness(const struct pairing *a, const struct pairing *b)
{
	g_auto(GStrv) first = g_strsplit(a->key, "\n", 0);
	g_auto(GStrv) second = g_strsplit(b->key, "\n", 0);
	/* A key ends with a field. Without roots it may be empty, and then has no parts at all. */
	const unsigned in_first = MAX(g_strv_length(first), 1) - 1,
	               in_second = MAX(g_strv_length(second), 1) - 1;
	unsigned common = 0;
	for (unsigned i = 0, j = 0; i < in_first && j < in_second;) {
		const int order = strcmp(first[i], second[j]);
		common += order == 0;
		i += order <= 0;
		j += order >= 0;
	}
	return common ? (double)common / (in_first + in_second - common) : 0;
}

/* Returns the index of the holder that is gone and is most like a new one, or 0 if none is alike.
 */
static unsigned find_former(const GPtrArray *changes, const struct pairing *fresh)
{
	unsigned found = 0;
	double best = 0;
	for (unsigned i = changes->len - 1; i > 0 && i + MOST_REGROUPED >= changes->len; i--) {
		const struct pairing *gone = changes->pdata[i];
		const double share = gone->change.after.name ? 0 : likeness(gone, fresh);
		if (share >= 0.5 && share > best) {
			best = share;
			found = i;
		}
	}
	return found;
}

/* Only the largest gains are tried, against the largest losses. */
static void pair_regrouped(GPtrArray *changes)
{
	g_ptr_array_sort(changes, largest_gain_first);
	for (unsigned i = 0; i < MIN(changes->len, MOST_REGROUPED); i++) {
		struct pairing *fresh = changes->pdata[i];
		const unsigned former = fresh->change.before.name ? 0 : find_former(changes, fresh);
		if (!former)
			continue;
		const struct pairing *gone = changes->pdata[former];
		fresh->change.before = gone->change.before;
		g_ptr_array_extend(fresh->sides[0], gone->sides[0], NULL, NULL);
		g_ptr_array_remove_index(changes, former);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the depth of the holders */
static GPtrArray *compare(const GPtrArray *before, const GPtrArray *after, const char *type,
                          bool is_same_run, bool is_top)
{
	GPtrArray *changes = g_ptr_array_new_with_free_func(pairing_free);
	g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
	add_side(changes, by_key, before, 0, type, is_same_run);
	add_side(changes, by_key, after, 1, type, is_same_run);
	if (is_top)
		pair_regrouped(changes);
	FOR_EACH (struct pairing, pairing, changes)
		pairing->change.children =
		        compare(pairing->sides[0], pairing->sides[1], type, is_same_run, false);
	g_ptr_array_sort(changes, largest_gain_first);
	return changes;
}

GPtrArray *holders_compare(const struct holders *before, const struct holders *after,
                           const char *type)
{
	g_autoptr(GPtrArray) earlier = holders_tops(before);
	g_autoptr(GPtrArray) later = holders_tops(after);
	return compare(earlier, later, type, before->why->model == after->why->model, true);
}

GPtrArray *holders_compare_types(const struct holders *before, const struct holders *after,
                                 bool by_site)
{
	GPtrArray *changes = g_ptr_array_new_with_free_func(pairing_free);
	g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
	for (int side = 0; side < 2; side++) {
		g_autoptr(GArray) types = holders_types(side ? after : before, by_site);
		FOR_EACH_ITEM (const struct amount, type, types) {
			struct holder_change *change =
			        &pairing_for(changes, by_key, g_strdup(type->name))->change;
			*(side ? &change->after : &change->before) = *type;
		}
	}
	FOR_EACH (struct holder_change, change, changes)
		change->children = g_ptr_array_new();
	g_ptr_array_sort(changes, largest_gain_first);
	return changes;
}
