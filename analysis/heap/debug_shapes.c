#include "debug_shapes.h"

#include "languages/languages.h"

#include "symbols/debug_info.h"

#include <dwarf.h>

enum { MAX_NESTING = 64 };

struct debug_shapes {
	GPtrArray *pool;
	GHashTable *deferred;  /* by where the entry lies */
	GPtrArray *entries;    /* their keys */
	GHashTable *types;     /* by name; null for one that is ambiguous */
	GHashTable *variables; /* by address */
	GHashTable *names;     /* with their scopes, by where the entry lies; not of C's types */
};

static struct shape *convert(const struct shape *deferred);

/* Types can refer to each other in cycles, so each is converted only when it is first needed. */
static struct shape *defer(struct debug_shapes *shapes, Dwarf_Die *type)
{
	struct shape *shape = g_hash_table_lookup(shapes->deferred, type->addr);
	if (shape)
		return shape;
	Dwarf_Die *key = g_memdup2(type, sizeof *type);
	g_ptr_array_add(shapes->entries, key);
	shape = shape_new(shapes->pool, (struct shape){.kind = SHAPE_DEFERRED,
	                                               .find = convert,
	                                               .finder = shapes,
	                                               .key = key});
	g_hash_table_insert(shapes->deferred, type->addr, shape);
	return shape;
}

static struct shape *type_of(struct debug_shapes *shapes, Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Die type;
	return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), &type)
	               ? defer(shapes, &type)
	               : NULL;
}

static uint64_t size_of(const struct shape *deferred)
{
	Dwarf_Word size = 0;
	return deferred && dwarf_aggregate_size(deferred->key, &size) == 0 ? size : 0;
}

/* Returns a type's name as a site in the trace would spell it. */
static const char *name_of(const struct debug_shapes *shapes, Dwarf_Die *type)
{
	const int tag = dwarf_tag(type);
	const char *scoped = g_hash_table_lookup(shapes->names, type->addr);
	if (scoped || !dwarf_diename(type))
		return scoped;
	g_autofree char *name = g_strconcat(tag == DW_TAG_structure_type ? "struct "
	                                    : tag == DW_TAG_union_type   ? "union "
	                                                                 : "",
	                                    dwarf_diename(type), NULL);
	g_autofree char *valid = g_utf8_make_valid(name, -1);
	return g_intern_string(valid);
}

/* Compilers differ in where they put spaces among a template's arguments. */
static const char *key_of(const char *name)
{
	g_autoptr(GString) key = g_string_new(name);
	if (strchr(name, '<'))
		g_string_replace(key, " ", "", 0);
	return g_intern_string(key->str);
}

/* Returns null unless the entry comes from a language's own compiler, and not from C or C++. */
static const struct language *producer_of(Dwarf_Die *entry)
{
	Dwarf_Die unit;
	Dwarf_Attribute producer;
	if (!dwarf_diecu(entry, &unit, NULL, NULL))
		return NULL;
	return language_of_producer(dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &producer)));
}

/*
 * Returns an empty name for the private members of C++'s library, which mean nothing to its users.
 */
static const char *member_name(Dwarf_Die *member)
{
	const char *name = dwarf_diename(member);
	if (!name || g_str_has_prefix(name, "_M_") ||
	    (g_str_has_prefix(name, "__") && g_str_has_suffix(name, "_")))
		return "";
	const struct language *language = producer_of(member);
	g_autofree char *marked = language && language->field_prefix && g_ascii_islower(*name)
	                                  ? g_strconcat(language->field_prefix, name, NULL)
	                                  : NULL;
	return marked ? g_intern_string(marked) : name;
}

#define FOR_EACH_CHILD(child, parent)                                                              \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) == 0 ? &child : NULL;    \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) == 0 ? &child : NULL)

/*
 * Returns true for a member that is declared as numbers but is known to hold pointers: saved
 * registers, or bytes that are aligned so that another type can be stored in them.
 */
static bool is_raw_storage(Dwarf_Die *member, struct shape *type)
{
	const char *name = dwarf_diename(member);
	if (g_strcmp0(name, "__jmpbuf") == 0 || g_strcmp0(name, "uc_mcontext") == 0)
		return true;
	return dwarf_hasattr(member, DW_AT_alignment) && type &&
	       dwarf_tag(type->key) == DW_TAG_array_type && shape_found(type)->size == 1;
}

static void add_member(struct debug_shapes *shapes, struct shape *record, Dwarf_Die *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset = 0;
	if ((dwarf_tag(member) != DW_TAG_member && dwarf_tag(member) != DW_TAG_inheritance) ||
	    dwarf_hasattr(member, DW_AT_bit_size) || dwarf_hasattr(member, DW_AT_declaration) ||
	    (dwarf_attr(member, DW_AT_data_member_location, &attribute) &&
	     dwarf_formudata(&attribute, &offset) != 0))
		return;
	struct shape *type = type_of(shapes, member);
	const struct field field = {member_name(member), offset, size_of(type),
	                            is_raw_storage(member, type) ? NULL : type};
	g_array_append_val(record->fields, field);
}

/* The nodes of libstdc++'s containers keep their element in a buffer of bytes. Returns its type. */
static struct shape *element_of_buffer(struct debug_shapes *shapes, Dwarf_Die *record)
{
	const char *name = dwarf_diename(record);
	if (!name || !(g_str_has_prefix(name, "__aligned_membuf<") ||
	               g_str_has_prefix(name, "__aligned_buffer<")))
		return NULL;
	FOR_EACH_CHILD (child, record)
		if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
			return type_of(shapes, &child);
	return NULL;
}

static struct shape *convert_record(struct debug_shapes *shapes, const struct shape *deferred)
{
	Dwarf_Die *type = deferred->key;
	if (dwarf_hasattr(type, DW_AT_declaration))
		return name_of(shapes, type)
		               ? g_hash_table_lookup(shapes->types, key_of(name_of(shapes, type)))
		               : NULL;
	struct shape *element = element_of_buffer(shapes, type);
	if (element)
		return element;
	struct shape *record = shape_new(shapes->pool, (struct shape){.kind = SHAPE_RECORD,
	                                                              .name = name_of(shapes, type),
	                                                              .size = size_of(deferred)});
	FOR_EACH_CHILD (member, type)
		add_member(shapes, record, &member);
	/* Resolve the last field now: if it is an array, the record may extend beyond its size. */
	struct field *last = record->fields->len ? &g_array_index(record->fields, struct field,
	                                                          record->fields->len - 1)
	                                         : NULL;
	if (last && last->shape && dwarf_tag(last->shape->key) == DW_TAG_array_type)
		last->shape = shape_found(last->shape);
	return record;
}

/* A record without a name of its own goes by its typedef's. */
static struct shape *convert_typedef(struct debug_shapes *shapes, Dwarf_Die *type)
{
	struct shape *meaning = type_of(shapes, type);
	const int tag = meaning ? dwarf_tag(meaning->key) : 0;
	struct shape *record = tag == DW_TAG_structure_type || tag == DW_TAG_union_type
	                               ? shape_found(meaning)
	                               : NULL;
	if (record && !record->name)
		record->name = name_of(shapes, type);
	return meaning;
}

static enum number_form form_of(Dwarf_Die *type)
{
	Dwarf_Attribute attribute;
	Dwarf_Word encoding = 0;
	dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding);
	switch (encoding) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return NUMBER_SIGNED;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_boolean:
	case DW_ATE_UTF:
		return NUMBER_UNSIGNED;
	default:
		return encoding == DW_ATE_float ? NUMBER_FLOATING : NUMBER_UNKNOWN;
	}
}

static struct shape *convert(const struct shape *deferred)
{
	struct debug_shapes *shapes = deferred->finder;
	struct shape *inner = type_of(shapes, deferred->key);
	switch (dwarf_tag(deferred->key)) {
	case DW_TAG_base_type:
		return shape_new(shapes->pool,
		                 (struct shape){.kind = SHAPE_NUMBER,
		                                .number_form = form_of(deferred->key),
		                                .number_name = dwarf_diename(deferred->key),
		                                .size = size_of(deferred)});
	case DW_TAG_enumeration_type:
		return shape_new(
		        shapes->pool,
		        (struct shape){.kind = SHAPE_NUMBER,
		                       .number_form = inner && shape_found(inner)
		                                              ? shape_found(inner)->number_form
		                                              : NUMBER_SIGNED});
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return shape_new(shapes->pool,
		                 (struct shape){.kind = SHAPE_POINTER, .inner = inner});
	case DW_TAG_array_type:
		return shape_new(shapes->pool, (struct shape){.kind = SHAPE_ARRAY,
		                                              .inner = inner,
		                                              .size = size_of(inner)});
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_class_type:
		return convert_record(shapes, deferred);
	case DW_TAG_typedef:
		return convert_typedef(shapes, deferred->key);
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return inner;
	default:
		return NULL;
	}
}

static void enter_type(struct debug_shapes *shapes, Dwarf_Die *type)
{
	const char *name = dwarf_hasattr(type, DW_AT_declaration) ? NULL : name_of(shapes, type);
	void *known;
	if (!name)
		return;
	name = key_of(name);
	if (!g_hash_table_lookup_extended(shapes->types, name, NULL, &known))
		g_hash_table_insert(shapes->types, (void *)name, defer(shapes, type));
	else if (size_of(known) != size_of(&(struct shape){.key = type}))
		g_hash_table_insert(shapes->types, (void *)name, NULL);
}

static void enter_variable(struct debug_shapes *shapes, Dwarf_Die *variable, Dwarf_Addr bias)
{
	const uint64_t address = debug_info_variable_address(variable);
	if (address)
		g_hash_table_insert(shapes->variables, GSIZE_TO_POINTER(address + bias),
		                    type_of(shapes, variable));
}

struct scope {
	Dwarf_Addr bias;
	int depth;
	const char *prefix; /* null in C */
};

static const char *scoped_name(struct scope scope, Dwarf_Die *entry)
{
	const char *own = dwarf_diename(entry);
	if (!scope.prefix || (!own && dwarf_tag(entry) != DW_TAG_namespace))
		return NULL;
	g_autofree char *name = g_strconcat(scope.prefix, *scope.prefix ? "::" : "",
	                                    own ? own : "(anonymous namespace)", NULL),
	                *valid = g_utf8_make_valid(name, -1);
	return g_intern_string(valid);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static void enter_scope(struct debug_shapes *shapes, Dwarf_Die *parent, struct scope scope)
{
	FOR_EACH_CHILD (entry, parent) {
		const int tag = dwarf_tag(&entry);
		const bool is_record = tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
		                       tag == DW_TAG_class_type;
		const char *name = is_record || tag == DW_TAG_typedef || tag == DW_TAG_namespace
		                           ? scoped_name(scope, &entry)
		                           : NULL;
		if (name)
			g_hash_table_insert(shapes->names, entry.addr, (void *)name);
		if (tag == DW_TAG_variable)
			enter_variable(shapes, &entry, scope.bias);
		else if (is_record || tag == DW_TAG_typedef)
			enter_type(shapes, &entry);
		if (scope.depth < MAX_NESTING &&
		    (name || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block))
			enter_scope(shapes, &entry,
			            (struct scope){scope.bias, scope.depth + 1,
			                           name ? name : scope.prefix});
	}
}

static bool has_scoped_names(Dwarf_Die *unit)
{
	const int language = dwarf_srclang(unit);
	return producer_of(unit) || language == DW_LANG_C_plus_plus ||
	       language == DW_LANG_C_plus_plus_03 || language == DW_LANG_C_plus_plus_11 ||
	       language == DW_LANG_C_plus_plus_14;
}

struct debug_shapes *debug_shapes_new(Dwfl_Module *file)
{
	struct debug_shapes *shapes = g_new(struct debug_shapes, 1);
	*shapes = (struct debug_shapes){shape_pool_new(),
	                                g_hash_table_new(NULL, NULL),
	                                g_ptr_array_new_with_free_func(g_free),
	                                g_hash_table_new(g_str_hash, g_str_equal),
	                                g_hash_table_new(NULL, NULL),
	                                g_hash_table_new(NULL, NULL)};
	Dwarf_Addr bias;
	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(file, unit, &bias));)
		enter_scope(shapes, unit,
		            (struct scope){bias, 0, has_scoped_names(unit) ? "" : NULL});
	return shapes;
}

void debug_shapes_free(struct debug_shapes *shapes)
{
	g_ptr_array_unref(shapes->pool);
	g_ptr_array_unref(shapes->entries);
	g_hash_table_unref(shapes->deferred);
	g_hash_table_unref(shapes->types);
	g_hash_table_unref(shapes->variables);
	g_hash_table_unref(shapes->names);
	g_free(shapes);
}

struct shape *debug_shapes_type(struct debug_shapes *shapes, const char *name)
{
	return shape_found(g_hash_table_lookup(shapes->types, key_of(name)));
}

struct shape *debug_shapes_variable(struct debug_shapes *shapes, uint64_t address, uint64_t size)
{
	struct shape *type = g_hash_table_lookup(shapes->variables, GSIZE_TO_POINTER(address));
	return size_of(type) == size ? shape_found(type) : NULL;
}

struct shape *debug_shapes_of_entry(struct debug_shapes *shapes, Dwarf_Die *entry)
{
	return shape_found(type_of(shapes, entry));
}

void debug_shapes_list(struct debug_shapes *shapes, GArray *types)
{
	GHashTableIter each;
	void *name, *value;
	for (g_hash_table_iter_init(&each, shapes->types);
	     g_hash_table_iter_next(&each, &name, &value);) {
		Dwarf_Die *entry = value ? ((struct shape *)value)->key : NULL;
		const bool is_cxx = entry && g_hash_table_contains(shapes->names, entry->addr);
		if (!entry || (is_cxx && dwarf_tag(entry) == DW_TAG_typedef))
			continue;
		const struct declared_type type = {name, shape_found(value),
		                                   is_cxx ? DECLARED_IN_CXX : DECLARED_IN_C};
		g_array_append_val(types, type);
	}
}
