/*
 * Rows are paired in rounds, and each round compares them by a different key. The rows with one key
 * are aligned by their objects and their lines. If equally many of them are then left in both
 * traces, those are paired in the order of their lines.
 */
#include "pairs.h"

#include "alignment.h"
#include "names/homonyms.h"

enum { BEFORE, AFTER, SIDES };

struct group {
	GPtrArray *rows[SIDES];
};

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

static char *key_of_name(const struct row *row)
{
	return g_strdup(row->name);
}

/* Drops the prefix, because that depends on what else is in the trace. */
static const char *plain_name_of(const struct row *row)
{
	return row->plain_name ? row->plain_name : row->name;
}

static char *key_of_function(const struct row *row)
{
	if (!*row->function)
		return g_strconcat("\n", row->name, NULL);
	g_autoptr(GPtrArray) types = g_ptr_array_copy(row->types, NULL, NULL);
	GString *key = g_string_new(row->function);
	for (unsigned i = 0; row->plain_name && i < types->len; i++)
		types->pdata[i] = (void *)homonyms_plain(
		        ((struct site *)row->sites->pdata[0])->process->model, types->pdata[i]);
	g_ptr_array_sort(types, by_text);
	FOR_EACH (const char, type, types)
		g_string_append_printf(key, "\n%s", type);
	return g_string_free(key, FALSE);
}

/* This key omits the folders, which differ between checkouts. */
static char *key_of_file_and_function(const struct row *row)
{
	g_autofree char *function = key_of_function(row);
	const char *file = basename(plain_name_of(row));
	return g_strdup_printf("%.*s\n%s", (int)strcspn(file, ":"), file, function);
}

/* Files of one name in two folders must not be paired with each other. */
static char *key_of_path_and_function(const struct row *row)
{
	g_autofree char *function = key_of_function(row);
	const char *colon = strrchr(row->name, ':');
	return g_strdup_printf("%.*s\n%s", colon ? (int)(colon - row->name) : 0, row->name,
	                       function);
}

static char *key_of_plain_name(const struct row *row)
{
	return g_strdup(plain_name_of(row));
}

/* A file that has not been edited is known by its checksum, whatever it is called. */
static char *key_of_checksum(const struct row *row)
{
	if (!row->checksum)
		return key_of_path_and_function(row);
	g_autofree char *rest = *row->function ? key_of_function(row) : key_of_plain_name(row);
	return g_strdup_printf("%x\n%s", row->checksum, rest);
}

static void group_free(void *data)
{
	struct group *group = data;
	g_ptr_array_unref(group->rows[BEFORE]);
	g_ptr_array_unref(group->rows[AFTER]);
	g_free(group);
}

static struct group *group_for(GHashTable *groups, char *key)
{
	g_autofree char *owned = key;
	struct group *group = g_hash_table_lookup(groups, key);
	if (!group) {
		group = g_new(struct group, 1);
		*group = (struct group){{g_ptr_array_new(), g_ptr_array_new()}};
		g_hash_table_insert(groups, g_steal_pointer(&owned), group);
	}
	return group;
}

static int by_line(const void *left, const void *right)
{
	return strverscmp((*(struct row *const *)left)->name, (*(struct row *const *)right)->name);
}

/*
 * Detects rows from different files of one name. Their order does not say which file each is from.
 */
static bool mixes_files_of_one_name(const GPtrArray *rows)
{
	bool has_prefix = false, has_other_file = false;
	FOR_EACH (const struct row, row, rows) {
		has_prefix |= strcmp(row->name, plain_name_of(row)) != 0;
		has_other_file |= row->checksum != ((struct row *)rows->pdata[0])->checksum;
	}
	return has_prefix && has_other_file;
}

static void pair_group(const struct group *group, GPtrArray **single, GArray *pairs)
{
	GPtrArray *before = group->rows[BEFORE], *after = group->rows[AFTER];
	const bool has_order = !mixes_files_of_one_name(before) && !mixes_files_of_one_name(after);
	g_ptr_array_sort(before, by_line);
	g_ptr_array_sort(after, by_line);
	if (has_order)
		alignment_pair(before, after, pairs);
	if (!has_order || before->len != after->len) {
		g_ptr_array_extend(single[BEFORE], before, NULL, NULL);
		g_ptr_array_extend(single[AFTER], after, NULL, NULL);
		return;
	}
	for (unsigned i = 0; i < before->len; i++)
		g_array_append_vals(pairs, &(struct pair){before->pdata[i], after->pdata[i]}, 1);
}

/* Runs one round. The rows that it could not pair stay in `single`. */
static void pair_alike(GPtrArray **single, char *(*key_of)(const struct row *), GArray *pairs)
{
	g_autoptr(GHashTable) groups =
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, group_free);
	for (int side = BEFORE; side < SIDES; side++) {
		FOR_EACH (struct row, row, single[side])
			g_ptr_array_add(group_for(groups, key_of(row))->rows[side], row);
		g_ptr_array_set_size(single[side], 0);
	}
	GHashTableIter iterator;
	g_hash_table_iter_init(&iterator, groups);
	for (void *group; g_hash_table_iter_next(&iterator, NULL, &group);)
		pair_group(group, single, pairs);
}

GArray *pairs_match(const GPtrArray *before, const GPtrArray *after)
{
	GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
	g_autoptr(GPtrArray) gone = g_ptr_array_new(), come = g_ptr_array_new();
	GPtrArray *single[SIDES] = {gone, come};
	g_ptr_array_extend(gone, (GPtrArray *)before, NULL, NULL);
	g_ptr_array_extend(come, (GPtrArray *)after, NULL, NULL);
	pair_alike(single, key_of_checksum, pairs);
	pair_alike(single, key_of_path_and_function, pairs);
	pair_alike(single, key_of_file_and_function, pairs);
	pair_alike(single, key_of_name, pairs);
	pair_alike(single, key_of_plain_name, pairs);
	pair_alike(single, key_of_function, pairs);
	FOR_EACH (struct row, row, gone)
		g_array_append_vals(pairs, &(struct pair){row, NULL}, 1);
	FOR_EACH (struct row, row, come)
		g_array_append_vals(pairs, &(struct pair){NULL, row}, 1);
	return pairs;
}
