#include "shape_tables.h"

/* The hash tables map names to struct entry. */
struct shape_tables {
	GPtrArray *pool;
	GHashTable *records, *types, *variables;
	GArray *classes;
};

struct entry {
	struct typed typed;
	uint64_t size;
	bool is_ambiguous;
};

struct unit {
	struct shape_tables *tables;
	struct shape_head head;
	const struct shape_row *rows;
	const char *texts;
	struct shape **shapes;
};

static const char *text_at(const struct unit *unit, uint32_t offset)
{
	return offset < unit->head.text_bytes ? unit->texts + offset : "";
}

static struct shape *shape_at(const struct unit *unit, uint32_t row)
{
	return row < unit->head.rows ? unit->shapes[row] : NULL;
}

static bool are_alike(const struct shape *a, const struct shape *b)
{
	if (!a || !b || g_strcmp0(a->name, b->name) != 0)
		return a == b;
	if (a->kind == SHAPE_DEFERRED || b->kind == SHAPE_DEFERRED)
		return true;
	if (a->kind != b->kind || a->size != b->size ||
	    (a->fields && a->fields->len != b->fields->len))
		return false;
	for (unsigned i = 0; a->fields && i < a->fields->len; i++)
		if (strcmp(g_array_index(a->fields, struct field, i).name,
		           g_array_index(b->fields, struct field, i).name) != 0)
			return false;
	return true;
}

static void enter(GHashTable *table, char *key, struct entry entry)
{
	struct entry *known = g_hash_table_lookup(table, key);
	if (!known) {
		g_hash_table_insert(table, key, g_memdup2(&entry, sizeof entry));
		return;
	}
	known->is_ambiguous |= !are_alike(known->typed.shape, entry.typed.shape);
	if (known->typed.extent != entry.typed.extent)
		known->typed.extent = EXTENT_UNKNOWN;
	g_free(key);
}

static struct entry look_up(GHashTable *table, const char *key)
{
	const struct entry *entry = g_hash_table_lookup(table, key);
	return entry && !entry->is_ambiguous ? *entry : (struct entry){0};
}

static struct shape *find_elsewhere(const struct shape *deferred)
{
	const struct shape_tables *tables = deferred->finder;
	return look_up(tables->records, deferred->name).typed.shape;
}

static struct shape *make_shape(const struct unit *unit, const struct shape_row *row)
{
	static const enum shape_kind kinds[] = {[ROW_NUMBER] = SHAPE_NUMBER,
	                                        [ROW_POINTER] = SHAPE_POINTER,
	                                        [ROW_ARRAY] = SHAPE_ARRAY,
	                                        [ROW_RECORD] = SHAPE_RECORD,
	                                        [ROW_ELSEWHERE] = SHAPE_DEFERRED};
	const char *name = text_at(unit, row->name);
	if (row->kind == ROW_UNKNOWN || row->kind >= G_N_ELEMENTS(kinds) ||
	    (row->kind == ROW_ELSEWHERE && !*name))
		return NULL;
	return shape_new(unit->tables->pool,
	                 (struct shape){.kind = kinds[row->kind],
	                                .name = *name ? name : NULL,
	                                .size = row->size,
	                                .number_form = row->kind == ROW_NUMBER ? row->offset
	                                                                       : NUMBER_UNKNOWN,
	                                .find = find_elsewhere,
	                                .finder = unit->tables});
}

static void link_row(const struct unit *unit, uint32_t number)
{
	const struct shape_row *row = &unit->rows[number];
	const struct shape *owner = shape_at(unit, row->owner);
	const struct field field = {text_at(unit, row->name), row->offset, row->size,
	                            shape_at(unit, row->shape)};
	if (unit->shapes[number] && (row->kind == ROW_POINTER || row->kind == ROW_ARRAY))
		unit->shapes[number]->inner = field.shape;
	else if (row->kind == ROW_FIELD && owner && owner->fields)
		g_array_append_val(owner->fields, field);
}

static char *pair(const char *first, const char *second)
{
	return g_strconcat(first, "\n", second, NULL);
}

static void enter_row(const struct unit *unit, uint32_t number)
{
	const struct shape_tables *tables = unit->tables;
	const struct shape_row *row = &unit->rows[number];
	const char *name = text_at(unit, row->name);
	const struct entry entry = {
	        .typed = {shape_at(unit, row->kind == ROW_RECORD ? number : row->shape),
	                  MIN(row->offset, (uint32_t)EXTENT_UNKNOWN)},
	        .size = row->size};
	if (row->kind == ROW_RECORD && *name)
		enter(tables->records, g_strdup(name), entry);
	else if (row->kind == ROW_VARIABLE)
		enter(tables->variables, g_strdup(name), entry);
	else if (row->kind == ROW_TYPE)
		enter(tables->types, pair(name, text_at(unit, row->owner)), entry);
	else if (row->kind == ROW_CLASS)
		g_array_append_vals(tables->classes,
		                    &(struct numbered_class){name, row->offset, row->size}, 1);
	/* A type that was found from outside the process has neither a place nor a mark. */
	if (row->kind == ROW_TYPE && *text_at(unit, row->owner))
		enter(tables->types, pair(name, ""), entry);
}

/* Reads one file's table. Returns its size, or 0 if the bytes do not start with a table. */
static size_t read_unit(struct shape_tables *tables, const char *bytes, size_t size)
{
	struct unit unit = {.tables = tables, .head = *(const struct shape_head *)bytes};
	const uint64_t texts = sizeof unit.head + (uint64_t)unit.head.rows * sizeof *unit.rows,
	               end = texts + unit.head.text_bytes;
	if (unit.head.magic != SHAPE_MAGIC || end > size || !unit.head.text_bytes ||
	    end % sizeof(uint32_t) || bytes[end - 1])
		return 0;
	g_autofree struct shape **shapes = g_new0(struct shape *, unit.head.rows);
	unit.rows = (const void *)(bytes + sizeof unit.head);
	unit.texts = bytes + texts;
	unit.shapes = shapes;
	for (uint32_t i = 0; i < unit.head.rows; i++)
		shapes[i] = make_shape(&unit, &unit.rows[i]);
	for (uint32_t i = 0; i < unit.head.rows; i++)
		link_row(&unit, i);
	for (uint32_t i = 0; i < unit.head.rows; i++)
		enter_row(&unit, i);
	return end;
}

static GHashTable *table_of_names(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

struct shape_tables *shape_tables_new(const void *section, size_t size)
{
	struct shape_tables *tables = g_new(struct shape_tables, 1);
	*tables = (struct shape_tables){shape_pool_new(), table_of_names(), table_of_names(),
	                                table_of_names(),
	                                g_array_new(FALSE, FALSE, sizeof(struct numbered_class))};
	for (size_t at = 0, taken; at + sizeof(struct shape_head) <= size;
	     at += MAX(taken, sizeof(uint32_t)))
		taken = read_unit(tables, (const char *)section + at, size - at);
	return tables;
}

void shape_tables_free(struct shape_tables *tables)
{
	g_ptr_array_unref(tables->pool);
	g_hash_table_unref(tables->records);
	g_hash_table_unref(tables->types);
	g_hash_table_unref(tables->variables);
	g_array_unref(tables->classes);
	g_free(tables);
}

struct typed shape_tables_type(const struct shape_tables *tables, const char *type,
                               const char *place, const char *mark)
{
	g_autofree char *site = g_strjoin(" ", place, *mark ? mark : NULL, NULL),
	                *here = pair(type, site), *anywhere = pair(type, mark);
	struct typed typed =
	        look_up(tables->types, g_hash_table_contains(tables->types, here) ? here : anywhere)
	                .typed;
	typed.shape = shape_found(typed.shape);
	return typed;
}

struct shape *shape_tables_variable(const struct shape_tables *tables, const char *symbol,
                                    uint64_t size)
{
	const struct entry entry = look_up(tables->variables, symbol);
	return entry.size == size ? shape_found(entry.typed.shape) : NULL;
}

static void list_table(GHashTable *table, bool is_noted, GArray *types)
{
	GHashTableIter each;
	void *key, *entry;
	for (g_hash_table_iter_init(&each, table); g_hash_table_iter_next(&each, &key, &entry);) {
		g_autofree char *name = g_strndup(key, strcspn(key, "\n"));
		const struct declared_type type = {
		        g_intern_string(name), shape_found(((struct entry *)entry)->typed.shape),
		        is_noted ? DECLARED_NOTED : DECLARED_IN_C};
		g_array_append_val(types, type);
	}
}

void shape_tables_list(const struct shape_tables *tables, GArray *types)
{
	list_table(tables->records, false, types);
	list_table(tables->types, true, types);
}

const GArray *shape_tables_classes(const struct shape_tables *tables)
{
	return tables->classes;
}
