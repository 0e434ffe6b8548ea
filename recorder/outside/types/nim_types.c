#include "nim_types.h"

#include "lazy_regex.h"

#define OBJECT "struct tyObject_"
#define SEQ "struct tySequence_"
#define STRING "struct NimStringDesc"

enum { DEEPEST = 8 };

struct nim_types {
	GHashTable *records; /* by hash */
	/* A symbol has the type's name in lower case. These are those names by hash, and as a set.
	 */
	GHashTable *names_by_hash, *names;
};

struct nim_types *nim_types_new(void)
{
	const struct nim_types types = {
	        g_hash_table_new(g_str_hash, g_str_equal),
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	return g_memdup2(&types, sizeof types);
}

void nim_types_free(struct nim_types *types)
{
	g_hash_table_unref(types->records);
	g_hash_table_unref(types->names_by_hash);
	g_hash_table_unref(types->names);
	g_free(types);
}

static bool is_a(const struct shape *shape, const char *start)
{
	return shape && shape->name && g_str_has_prefix(shape->name, start);
}

static const char *hash_of(const struct shape *record)
{
	return strrchr(record->name, '_') + 1;
}

bool nim_is_sequence(const struct shape *record)
{
	return is_a(record, SEQ) || is_a(record, STRING);
}

bool nim_types_add_record(struct nim_types *types, struct shape *record)
{
	if (is_a(record, OBJECT))
		g_hash_table_insert(types->records, (void *)hash_of(record), record);
	return is_a(record, OBJECT) || nim_is_sequence(record);
}

/* Returns a new string with part 1 (the name) or part 2 (the hash) of a symbol, or null. */
static char *part_of(const char *symbol, int part)
{
	static struct lazy_regex form = LAZY_REGEX("^NTI(\\w*)__([A-Za-z0-9]+)_(\\.|$)");
	g_autoptr(GMatchInfo) match = NULL;
	return g_str_has_prefix(symbol, "NTI") && lazy_regex_match(&form, symbol, &match)
	               ? g_match_info_fetch(match, part)
	               : NULL;
}

void nim_types_add_symbol(struct nim_types *types, const char *symbol)
{
	char *name = part_of(symbol, 1);
	if (!name)
		return;
	g_hash_table_insert(types->names_by_hash, part_of(symbol, 2), g_strdup(name));
	g_hash_table_add(types->names, name);
}

struct shape *nim_types_record(const struct nim_types *types, const char *symbol)
{
	g_autofree char *hash = part_of(symbol, 2);
	return hash ? g_hash_table_lookup(types->records, hash) : NULL;
}

/* `X = ref object` is XcolonObjectType in C. XObj goes by X if the program has that type too. */
static char *object_name(const struct nim_types *types, const struct shape *record)
{
	static struct lazy_regex form =
	        LAZY_REGEX("^" OBJECT "(\\w+?)(colonObjectType_|Obj)?__[A-Za-z0-9]+$");
	g_autoptr(GMatchInfo) match = NULL;
	if (!lazy_regex_match(&form, record->name, &match))
		return NULL;
	g_autofree char *name = g_match_info_fetch(match, 1), *end = g_match_info_fetch(match, 2),
	                *lower = g_ascii_strdown(name, -1);
	if (g_str_has_prefix(name, "Env_"))
		return g_strdup("closure environment");
	const bool keeps_end =
	        g_strcmp0(end, "Obj") == 0 && !g_hash_table_contains(types->names, lower);
	return g_strconcat(name, keeps_end ? end : "", NULL);
}

/* The C types of numbers do not tell int from int64, or from an enumeration. The symbol does. */
static char *number_in_seq(const struct nim_types *types, const struct shape *seq)
{
	static struct lazy_regex form =
	        LAZY_REGEX("^seqL((?:u?int|float)\\d*|bool|char|byte|pointer)T$");
	g_autoptr(GMatchInfo) match = NULL;
	return lazy_regex_match(&form, g_hash_table_lookup(types->names_by_hash, hash_of(seq)),
	                        &match)
	               ? g_match_info_fetch(match, 1)
	               : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static char *name_of(const struct nim_types *types, struct shape *shape, int depth)
{
	if (is_a(shape, STRING))
		return g_strdup("string");
	if (!is_a(shape, SEQ))
		return is_a(shape, OBJECT) ? object_name(types, shape) : NULL;
	const GArray *fields = shape->fields;
	struct shape *array = fields->len ? shape_found(g_array_index(fields, struct field,
	                                                              fields->len - 1)
	                                                        .shape)
	                                  : NULL,
	             *element = array ? shape_found(array->inner) : NULL;
	if (element && element->kind == SHAPE_POINTER)
		element = shape_found(element->inner);
	g_autofree char *inner = number_in_seq(types, shape);
	if (!inner && depth < DEEPEST)
		inner = name_of(types, element, depth + 1);
	return inner ? g_strdup_printf("seq[%s]", inner) : g_strdup("seq");
}

char *nim_types_name(const struct nim_types *types, struct shape *shape)
{
	return name_of(types, shape, 0);
}

bool nim_name_is_place(const char *name)
{
	return g_str_has_prefix(name, "ref object at ");
}

/* The two highest bits of the capacity are flags. */
uint64_t nim_sequence_bytes(const uintptr_t *words, uint64_t stride)
{
	const uint64_t capacity = words[1] << 2 >> 2;
	uint64_t bytes;
	return words[0] > capacity || __builtin_mul_overflow(capacity, stride, &bytes) ||
	                       bytes >> 62
	               ? 0
	               : 2 * sizeof *words + bytes;
}
