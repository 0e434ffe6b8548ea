#include "layouts.h"

#include "cxx_names.h"
#include "model/model.h"
#include "nim_types.h"

/* A damaged file may describe a record that contains itself. */
enum { DEEPEST = 16 };

struct layouts {
	GHashTable *by_key, *by_shape;
	GHashTable *classes;         /* by class_key() */
	GHashTable *by_first_member; /* arrays of C's records, by the name of that member */
	struct nim_types *nim;
	GPtrArray *pool; /* of the shapes that are made here */
	GStringChunk *texts;
	bool has_cxx, has_nim;
};

static void layout_free(void *data)
{
	struct layout *layout = data;
	g_ptr_array_unref(layout->extenders);
	g_free(layout);
}

struct layouts *layouts_new(void)
{
	const struct layouts layouts = {
	        .by_key = g_hash_table_new_full(NULL, NULL, NULL, layout_free),
	        .by_shape = g_hash_table_new(NULL, NULL),
	        .classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	        .by_first_member = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
	                                                 (GDestroyNotify)g_ptr_array_unref),
	        .nim = nim_types_new(),
	        .pool = shape_pool_new(),
	        .texts = g_string_chunk_new(1 << 12)};
	return g_memdup2(&layouts, sizeof layouts);
}

void layouts_free(struct layouts *layouts)
{
	g_hash_table_unref(layouts->by_key);
	g_hash_table_unref(layouts->by_shape);
	g_hash_table_unref(layouts->classes);
	g_hash_table_unref(layouts->by_first_member);
	nim_types_free(layouts->nim);
	g_ptr_array_unref(layouts->pool);
	g_string_chunk_free(layouts->texts);
	g_free(layouts);
}

/* Frees `text`, which may be null. Equal texts get the same copy. */
static const char *keep(struct layouts *layouts, char *text)
{
	g_autofree char *owned = text;
	return owned ? g_string_chunk_insert_const(layouts->texts, owned) : NULL;
}

static const struct field *field_at(const struct shape *record, unsigned index)
{
	return &g_array_index(record->fields, struct field, index);
}

/* Returns null if the shape has no layout. */
static char *key_of(struct shape *shape)
{
	int stars = 0;
	for (shape = shape_found(shape); shape && shape->kind == SHAPE_POINTER && stars < DEEPEST;
	     stars++)
		shape = shape_found(shape->inner);
	if (shape && shape->number_name && shape->size > !stars)
		return g_strdup_printf("%d %s", stars, shape->number_name);
	if (!shape || shape->kind != SHAPE_RECORD || !shape->size)
		return NULL;
	return g_strdup_printf("%d %s %" G_GUINT64_FORMAT " %s", stars,
	                       shape->name ? shape->name : "", shape->size,
	                       shape->name || !shape->fields->len ? "" : field_at(shape, 0)->name);
}

/* Before C99, a flexible array was declared with one element, or with the record's padding. */
static void find_open_end(struct layout *layout)
{
	const GArray *fields = layout->shape->fields;
	const struct field *last =
	        fields && fields->len ? field_at(layout->shape, fields->len - 1) : NULL;
	const struct shape *array = last ? shape_found(last->shape) : NULL;
	if (!array || array->kind != SHAPE_ARRAY || !last->offset || last->offset > layout->size ||
	    last->size > MAX(array->size, sizeof(void *)))
		return;
	layout->open_at = last->offset;
	layout->open_stride = array->size;
}

struct layout *layouts_of(struct layouts *layouts, struct shape *shape)
{
	void *known;
	if (g_hash_table_lookup_extended(layouts->by_shape, shape = shape_found(shape), NULL,
	                                 &known))
		return known;
	const char *key = keep(layouts, key_of(shape));
	struct layout *layout = g_hash_table_lookup(layouts->by_key, key);
	if (key && !layout) {
		layout = g_new(struct layout, 1);
		*layout = (struct layout){
		        shape, key, shape->kind == SHAPE_POINTER ? sizeof(void *) : shape->size,
		        .is_pointer_free = shape_is_pointer_free(shape),
		        .extenders = g_ptr_array_new()};
		find_open_end(layout);
		g_hash_table_insert(layouts->by_key, (void *)key, layout);
	}
	g_hash_table_insert(layouts->by_shape, shape, layout);
	return layout;
}

static char *class_key(const char *name)
{
	g_autofree char *spelt = cxx_spelling(name);
	GString *key = g_string_new(spelt);
	g_string_replace(key, " ", "", 0);
	return g_string_free(key, FALSE);
}

/* Adds `record` to the extenders of everything that lies at its start. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static void extend(struct layouts *layouts, struct layout *record, struct shape *part, int depth)
{
	if (!(part = shape_found(part)) || depth == DEEPEST)
		return;
	struct layout *layout = layouts_of(layouts, part);
	if (layout && depth) {
		GPtrArray *all = layout->extenders;
		if (layout == record || (all->len && all->pdata[all->len - 1] == record))
			return;
		g_ptr_array_add(all, record);
	}
	if (part->kind == SHAPE_ARRAY)
		extend(layouts, record, part->inner, depth + 1);
	for (unsigned i = 0; part->fields && i < part->fields->len; i++)
		if (!field_at(part, i)->offset)
			extend(layouts, record, field_at(part, i)->shape, depth + 1);
}

static void declare_record(struct layouts *layouts, struct layout *layout, bool is_cxx)
{
	const struct shape *record = layout->shape;
	extend(layouts, layout, layout->shape, 0);
	if (is_cxx && record->name) {
		layouts->has_cxx = true;
		g_hash_table_insert(layouts->classes, class_key(record->name), layout);
	} else if (nim_types_add_record(layouts->nim, layout->shape)) {
		layouts->has_nim = true;
	} else if (record->fields->len) {
		const char *first = field_at(record, 0)->name;
		if (!g_hash_table_contains(layouts->by_first_member, first))
			g_hash_table_insert(layouts->by_first_member, (void *)first,
			                    g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(layouts->by_first_member, first), layout);
	}
}

/* Any of a type's names is true. The choice is the same in every snapshot. */
static bool is_better_name(const char *name, const char *known)
{
	if (!known || nim_name_is_place(name) == nim_name_is_place(known))
		return !known || strcmp(name, known) < 0;
	return nim_name_is_place(known);
}

void layouts_declare(struct layouts *layouts, GArray *types)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	FOR_EACH_ITEM (const struct declared_type, type, types) {
		struct layout *layout = layouts_of(layouts, type->shape);
		const struct shape *record = layout && layout->shape->fields ? layout->shape : NULL;
		if (record && g_hash_table_add(seen, layout))
			declare_record(layouts, layout, type->origin == DECLARED_IN_CXX);
		if (layout && type->origin == DECLARED_NOTED) {
			layout->is_noted = true;
			if (is_better_name(type->name, layout->noted_name))
				layout->noted_name = type->name;
		} else if (record && type->origin == DECLARED_IN_C &&
		           g_strcmp0(type->name, record->name) != 0) {
			layout->has_several_typedefs |=
			        layout->typedef_name &&
			        strcmp(layout->typedef_name, type->name) != 0;
			layout->typedef_name = type->name;
		}
	}
}

bool layouts_are_of_nim(const struct layouts *layouts)
{
	return layouts->has_nim;
}

struct layout *layouts_of_class(struct layouts *layouts, const char *name)
{
	g_autofree char *key = class_key(name);
	int stars = 0;
	for (size_t end = strlen(key); end && !g_hash_table_contains(layouts->classes, key);
	     key[end] = '\0') {
		if (key[end - 1] != '*' && !g_str_has_suffix(key, "const"))
			return NULL;
		stars += key[end - 1] == '*';
		end -= key[end - 1] == '*' ? 1 : strlen("const");
	}
	struct layout *layout = g_hash_table_lookup(layouts->classes, key);
	for (; layout && stars; stars--)
		layout = layouts_of(
		        layouts, shape_new(layouts->pool, (struct shape){.kind = SHAPE_POINTER,
		                                                         .inner = layout->shape}));
	return layout;
}

struct layout *layouts_of_nim_symbol(struct layouts *layouts, const char *symbol)
{
	return layouts_of(layouts, nim_types_record(layouts->nim, symbol));
}

void layouts_see_nim_symbol(struct layouts *layouts, const char *symbol)
{
	nim_types_add_symbol(layouts->nim, symbol);
}

/* A program that has one typedef for a record nearly always allocates the record by that name. */
/* NOLINTNEXTLINE(misc-no-recursion): key_of() bounds the depth of pointers */
static char *plain_name(struct layouts *layouts, const struct layout *layout)
{
	const struct shape *shape = layout->shape;
	if (layout->noted_name)
		return g_strdup(layout->noted_name);
	if (layouts->has_nim)
		return nim_types_name(layouts->nim, layout->shape);
	if (shape->kind == SHAPE_POINTER) {
		const struct layout *target = layouts_of(layouts, shape->inner);
		g_autofree char *name = target ? plain_name(layouts, target)
		                               : g_strdup(shape_found(shape->inner)->number_name);
		return name ? g_strconcat(name,
		                          layouts->has_cxx || g_str_has_suffix(name, "*") ? "*"
		                                                                          : " *",
		                          NULL)
		            : NULL;
	}
	if (layout->typedef_name && !layout->has_several_typedefs)
		return g_strdup(layout->typedef_name);
	const char *name = shape->number_name ? shape->number_name : shape->name;
	return name ? cxx_spelling(name) : NULL;
}

const char *layouts_name(struct layouts *layouts, const struct layout *layout, bool is_array)
{
	g_autofree char *name = plain_name(layouts, layout);
	const bool has_brackets = name && is_array && layouts->has_cxx && !layout->noted_name &&
	                          !g_str_has_prefix(name, "struct ") &&
	                          !g_str_has_prefix(name, "union ");
	return name ? keep(layouts, g_strconcat(name, has_brackets ? "[]" : "", NULL)) : NULL;
}

/* C has no inheritance, so programs also repeat a header's members, often by a macro. */
static bool repeats_members(struct layouts *layouts, const struct shape *record,
                            const struct shape *header)
{
	if (record->fields->len <= header->fields->len)
		return false;
	for (unsigned i = 0; i < header->fields->len; i++) {
		const struct field *a = field_at(record, i), *b = field_at(header, i);
		if (strcmp(a->name, b->name) != 0 || a->offset != b->offset ||
		    layouts_of(layouts, a->shape) != layouts_of(layouts, b->shape))
			return false;
	}
	return true;
}

const GPtrArray *layouts_extenders(struct layouts *layouts, struct layout *layout)
{
	const struct shape *shape = layout->shape;
	const GPtrArray *alike =
	        !layout->has_all_extenders && shape->fields && shape->fields->len
	                ? g_hash_table_lookup(layouts->by_first_member, field_at(shape, 0)->name)
	                : NULL;
	layout->has_all_extenders = true;
	if (alike)
		FOR_EACH (struct layout, other, alike)
			if (repeats_members(layouts, other->shape, shape))
				g_ptr_array_add(layout->extenders, other);
	return layout->extenders;
}
