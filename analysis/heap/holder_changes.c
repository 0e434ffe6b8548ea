/* Pairs the holders of two snapshots. Children are paired by their fields and their types. */
#include "answer.h"
#include "holder_names.h"
#include "holders.h"

enum { MOST_REGROUPED = 20 };

/* Numbers stand for names, because the groups of a tangled heap list millions of roots. */
struct namer {
	bool is_same_run;
	GHashTable *by_address, *by_text; /* the number of each name, from 1 */
};

struct pairing {
	struct holder_change change;
	GBytes *key;         /* the sorted numbers of its names, and then that of its field */
	GPtrArray *sides[2]; /* the children of the holders with one key, in the earlier and the
	                        later snapshot */
};

static void pairing_free(void *data)
{
	struct pairing *pairing = data;
	g_ptr_array_unref(pairing->sides[0]);
	g_ptr_array_unref(pairing->sides[1]);
	g_clear_pointer(&pairing->change.children, g_ptr_array_unref);
	g_bytes_unref(pairing->key);
	g_free(pairing);
}

/* Takes over the text. */
static uint32_t number_of_text(struct namer *namer, char *text)
{
	const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(namer->by_text, text)),
	               number = known ? known : g_hash_table_size(namer->by_text) + 1;
	g_hash_table_insert(namer->by_text, text, GUINT_TO_POINTER(number));
	return number;
}

static uint32_t number_of_name(struct namer *namer, const char *name)
{
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(namer->by_address, name));
	if (number)
		return number;
	number = number_of_text(namer,
	                        namer->is_same_run ? g_strdup(name) : root_name_in_any_run(name));
	g_hash_table_insert(namer->by_address, (void *)name, GUINT_TO_POINTER(number));
	return number;
}

static int by_number(const void *left, const void *right)
{
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return (a > b) - (a < b);
}

/* A group's name has only some of its roots, in an order that may change, so its key has them all.
 */
static GBytes *key_of(struct namer *namer, const struct holder *holder)
{
	const unsigned count = holder->sharers ? holder->sharers->len : 1;
	uint32_t *numbers = g_new(uint32_t, count + 1);
	for (unsigned i = 0; i < count; i++) {
		const struct holder *named = holder->sharers ? holder->sharers->pdata[i] : holder;
		numbers[i] = number_of_name(namer, named->name);
	}
	qsort(numbers, count, sizeof *numbers, by_number);
	numbers[count] = number_of_text(
	        namer, g_strconcat(holder->is_spare ? "spare " : "", holder->field, NULL));
	return g_bytes_new_take(numbers, (count + 1) * sizeof *numbers);
}

static const char *name_of(const struct holder_change *change)
{
	return change->after.name ? change->after.name : change->before.name;
}

static int largest_gain_first(const void *left, const void *right)
{
	const struct holder_change *a = *(void *const *)left, *b = *(void *const *)right;
	if (holder_gain(a) != holder_gain(b))
		return holder_gain(a) > holder_gain(b) ? -1 : 1;
	if (a->after.bytes != b->after.bytes)
		return a->after.bytes > b->after.bytes ? -1 : 1;
	return strcmp(name_of(a), name_of(b));
}

/* Takes over the key. */
static struct pairing *pairing_for(GPtrArray *changes, GHashTable *by_key, GBytes *key)
{
	struct pairing *pairing = g_hash_table_lookup(by_key, key);
	if (pairing) {
		g_bytes_unref(key);
		return pairing;
	}
	pairing = g_new(struct pairing, 1);
	*pairing = (struct pairing){.key = key, .sides = {g_ptr_array_new(), g_ptr_array_new()}};
	g_hash_table_insert(by_key, key, pairing);
	g_ptr_array_add(changes, pairing);
	return pairing;
}

static void add_side(GPtrArray *changes, GHashTable *by_key, const GPtrArray *holders, int side,
                     const char *type, struct namer *namer)
{
	FOR_EACH (const struct holder, holder, holders) {
		const struct amount amount = holder_amount(holder, type);
		if (!amount.objects)
			continue;
		struct pairing *pairing = pairing_for(changes, by_key, key_of(namer, holder));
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
	size_t first_size, second_size;
	const uint32_t *first = g_bytes_get_data(a->key, &first_size),
	               *second = g_bytes_get_data(b->key, &second_size);
	const size_t in_first = first_size / sizeof *first - 1,
	             in_second = second_size / sizeof *second - 1;
	size_t common = 0;
	for (size_t i = 0, j = 0; i < in_first && j < in_second;) {
		const int order = by_number(&first[i], &second[j]);
		common += order == 0;
		i += order <= 0;
		j += order >= 0;
	}
	return common ? (double)common / (double)(in_first + in_second - common) : 0;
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
                          struct namer *namer, bool is_top)
{
	GPtrArray *changes = g_ptr_array_new_with_free_func(pairing_free);
	g_autoptr(GHashTable) by_key = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	add_side(changes, by_key, before, 0, type, namer);
	add_side(changes, by_key, after, 1, type, namer);
	if (is_top)
		pair_regrouped(changes);
	FOR_EACH (struct pairing, pairing, changes)
		pairing->change.children =
		        compare(pairing->sides[0], pairing->sides[1], type, namer, false);
	g_ptr_array_sort(changes, largest_gain_first);
	return changes;
}

GPtrArray *holders_compare(const struct holders *before, const struct holders *after,
                           const char *type)
{
	g_autoptr(GPtrArray) earlier = holders_tops(before);
	g_autoptr(GPtrArray) later = holders_tops(after);
	g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL),
	                      by_text =
	                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct namer namer = {before->why->model == after->why->model, by_address, by_text};
	return compare(earlier, later, type, &namer, true);
}

GPtrArray *holders_compare_types(const struct holders *before, const struct holders *after,
                                 bool by_site)
{
	GPtrArray *changes = g_ptr_array_new_with_free_func(pairing_free);
	g_autoptr(GHashTable) by_key = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	for (int side = 0; side < 2; side++) {
		g_autoptr(GArray) types = holders_types(side ? after : before, by_site);
		FOR_EACH_ITEM (const struct amount, type, types) {
			struct holder_change *change =
			        &pairing_for(changes, by_key,
			                     g_bytes_new(type->name, strlen(type->name)))
			                 ->change;
			*(side ? &change->after : &change->before) = *type;
		}
	}
	FOR_EACH (struct holder_change, change, changes)
		change->children = g_ptr_array_new();
	g_ptr_array_sort(changes, largest_gain_first);
	return changes;
}
