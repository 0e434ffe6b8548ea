#include "claims.h"

#include "cxx_names.h"

/* A damaged file may describe a record that contains itself. */
enum { DEEPEST = 32, MOST_VISITS = 10000 };

struct claims {
	struct layouts *layouts;
	GHashTable *all;
	GHashTable *by_place;
	GStringChunk *texts;
};

struct place {
	struct shape *shape;
	uint64_t offset;
};

/*
 * The templates of libstdc++ whose declared members do not say what they hold. `argument` is the
 * index of the template's argument that does.
 */
static const struct container {
	const char *start;
	enum { ARRAY, ARRAY_OF_ARRAYS, NODES, NODE, VALUE } form;
	unsigned argument;
	const char *node; /* the template of the nodes */
} containers[] = {
        {"std::_Vector_base<", ARRAY, 0, NULL},
        {"std::__cxx11::basic_string<", ARRAY, 0, NULL},
        {"std::_Deque_base<", ARRAY_OF_ARRAYS, 0, NULL},
        {"std::_Rb_tree<", NODES, 1, "std::_Rb_tree_node"},
        {"std::__cxx11::_List_base<", NODES, 0, "std::_List_node"},
        {"std::_Fwd_list_base<", NODES, 0, "std::_Fwd_list_node"},
        {"std::_Hashtable<", NODES, 1, "std::__detail::_Hash_node"},
        {"std::_Rb_tree_node<", NODE, 0, NULL},
        {"std::_List_node<", NODE, 0, NULL},
        {"std::_Fwd_list_node<", NODE, 0, NULL},
        {"std::__detail::_Hash_node<", NODE, 0, NULL},
        {"__gnu_cxx::__aligned_membuf<", VALUE, 0, NULL},
        {"__gnu_cxx::__aligned_buffer<", VALUE, 0, NULL},
};

/* The innermost container that a word lies in. */
struct within {
	const struct container *container;
	struct shape *record;
	uint64_t offset; /* of the word in the container */
};

/* In a union, a search finds several members. */
struct search {
	struct claims *claims;
	const struct claim *found;
	int members, visits;
	bool may_be_anything; /* one of the members may hold the address of any object */
};

static guint claim_hash(const void *data)
{
	const struct claim *claim = data;
	return g_direct_hash(claim->layout) ^ g_direct_hash(claim->name) ^
	       g_direct_hash(claim->other);
}

static gboolean claims_are_equal(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;
	return a->kind == b->kind && a->layout == b->layout && a->name == b->name &&
	       a->element == b->element && a->other == b->other;
}

static guint place_hash(const void *data)
{
	const struct place *place = data;
	return g_direct_hash(place->shape) * 31 + (guint)place->offset;
}

static gboolean places_are_equal(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct place)) == 0;
}

struct claims *claims_new(struct layouts *layouts)
{
	const struct claims claims = {
	        layouts, g_hash_table_new_full(claim_hash, claims_are_equal, g_free, NULL),
	        g_hash_table_new_full(place_hash, places_are_equal, g_free, NULL),
	        g_string_chunk_new(1 << 12)};
	return g_memdup2(&claims, sizeof claims);
}

void claims_free(struct claims *claims)
{
	g_hash_table_unref(claims->all);
	g_hash_table_unref(claims->by_place);
	g_string_chunk_free(claims->texts);
	g_free(claims);
}

static const struct claim *intern(struct claims *claims, struct claim wanted)
{
	wanted.name = wanted.name ? g_string_chunk_insert_const(claims->texts, wanted.name) : NULL;
	wanted.number = g_hash_table_size(claims->all);
	struct claim *claim = g_hash_table_lookup(claims->all, &wanted);
	if (!claim)
		g_hash_table_add(claims->all, claim = g_memdup2(&wanted, sizeof wanted));
	return claim;
}

const struct claim *claims_of_header(struct claims *claims, struct layout *layout, const char *name)
{
	return intern(claims, (struct claim){.kind = CLAIM_HEADER, .layout = layout, .name = name});
}

static const struct container *container_of(const struct shape *record)
{
	for (size_t i = 0; record->name && i < G_N_ELEMENTS(containers); i++) {
		g_autofree char *argument =
		        g_str_has_prefix(record->name, containers[i].start)
		                ? cxx_argument(record->name, containers[i].argument)
		                : NULL;
		if (argument)
			return &containers[i];
	}
	return NULL;
}

/* The first of a hash table's traits says whether its nodes keep their hashes. */
static struct layout *node_of(struct layouts *layouts, struct within within)
{
	enum { HASH_TRAITS = 9 };
	if (within.container->form == NODE)
		return layouts_of(layouts, within.record);
	g_autofree char *value = cxx_argument(within.record->name, within.container->argument),
	                *traits = cxx_argument(within.record->name, HASH_TRAITS),
	                *keeps_hash = traits ? cxx_argument(traits, 0) : NULL,
	                *name = g_strconcat(within.container->node, "<", value,
	                                    keeps_hash ? ", " : "", keeps_hash ? keeps_hash : "",
	                                    ">", NULL);
	return layouts_of_class(layouts, name);
}

/* Only the first word of such a container points to the start of its storage. */
static struct claim claim_in_array(struct claims *claims, struct shape *target,
                                   struct within within)
{
	if (within.offset)
		return (struct claim){0};
	g_autofree char *written = cxx_argument(within.record->name, 0),
	                *element = cxx_spelling(written), *name = g_strconcat(element, "[]", NULL),
	                *map = g_strconcat(element, "*[]", NULL);
	const bool has_map = within.container->form == ARRAY_OF_ARRAYS;
	const struct claim *storage = intern(
	        claims,
	        (struct claim){.kind = CLAIM_STORAGE,
	                       .layout = layouts_of(claims->layouts,
	                                            has_map && target ? target->inner : target),
	                       .name = name});
	return has_map ? *intern(claims, (struct claim){.kind = CLAIM_STORAGE,
	                                                .name = map,
	                                                .element = storage})
	               : *storage;
}

static bool is_link(const struct shape *shape)
{
	return shape && shape->name && g_str_has_suffix(shape->name, "_node_base");
}

static struct claim claim_of_pointer(struct claims *claims, struct shape *target,
                                     struct within within)
{
	struct layout *layout = layouts_of(claims->layouts, target);
	if (within.container && within.container->form <= ARRAY_OF_ARRAYS)
		return claim_in_array(claims, target, within);
	if (within.container && is_link(target)) {
		layout = node_of(claims->layouts, within);
		return (struct claim){.kind = layout ? CLAIM_LINK : CLAIM_NO_TYPE,
		                      .layout = layout};
	}
	const bool is_buckets = layout && within.container && target->kind == SHAPE_POINTER &&
	                        is_link(shape_found(target->inner));
	return (struct claim){.kind = is_buckets ? CLAIM_STORAGE
	                              : layout   ? CLAIM_POINTER
	                                         : CLAIM_NO_TYPE,
	                      .layout = layout};
}

static void add_pointer(struct search *search, struct claim claim)
{
	search->may_be_anything |= claim.kind == CLAIM_NO_TYPE;
	for (const struct claim *known = search->found; known; known = known->other)
		if (known->layout == claim.layout && known->kind == claim.kind)
			return;
	claim.other = search->found;
	search->found = intern(search->claims, claim);
}

/* In C, an integer that shares its place with a pointer often holds another pointer. */
static bool may_hold_address(const struct search *search, const struct shape *number, uint64_t size)
{
	return size >= sizeof(void *) && !layouts_are_of_nim(search->claims->layouts) &&
	       g_strcmp0(number->number_name, "double") != 0;
}

static void descend(struct search *search, struct field field, struct within within, int depth);

/* `offset` is that of the word in the record. A flexible array covers all that follows it. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static void descend_record(struct search *search, struct shape *record, uint64_t offset,
                           struct within within, int depth)
{
	const struct container *container = container_of(record);
	if (container && container->form == VALUE) {
		g_autofree char *name = cxx_argument(record->name, 0);
		const struct layout *value = layouts_of_class(search->claims->layouts, name);
		descend(search,
		        (struct field){.offset = offset, .shape = value ? value->shape : NULL},
		        (struct within){0}, depth + 1);
		return;
	}
	if (container)
		within = (struct within){container, record, offset};
	const struct layout *layout = depth ? NULL : layouts_of(search->claims->layouts, record);
	for (unsigned i = 0; i < record->fields->len; i++) {
		struct field field = g_array_index(record->fields, struct field, i);
		const struct shape *shape = shape_found(field.shape);
		const bool is_open = layout && layout->open_stride && i + 1 == record->fields->len;
		const uint64_t size =
		        field.size || !shape || !shape->fields ? field.size : shape->size;
		if (offset < field.offset || (offset - field.offset >= size && !is_open))
			continue;
		field.offset = offset - field.offset;
		descend(search, field, within, depth + 1);
	}
}

/* Here `field.offset` is the offset of the word within the field. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static void descend(struct search *search, struct field field, struct within within, int depth)
{
	struct shape *shape =
	        depth < DEEPEST && ++search->visits < MOST_VISITS ? shape_found(field.shape) : NULL;
	if (shape && shape->kind == SHAPE_RECORD) {
		descend_record(search, shape, field.offset, within, depth);
		return;
	}
	if (shape && shape->kind == SHAPE_ARRAY && shape->size) {
		descend(search,
		        (struct field){"", field.offset % shape->size, field.size, shape->inner},
		        within, depth + 1);
		return;
	}
	search->members++;
	if (shape && shape->kind == SHAPE_POINTER && !field.offset)
		add_pointer(search,
		            claim_of_pointer(search->claims, shape_found(shape->inner), within));
	else
		search->may_be_anything |= !shape || shape->kind != SHAPE_NUMBER ||
		                           may_hold_address(search, shape, field.size);
}

const struct claim *claims_at(struct claims *claims, struct shape *shape, uint64_t offset)
{
	const struct place place = {shape, offset};
	void *known;
	if (g_hash_table_lookup_extended(claims->by_place, &place, NULL, &known))
		return known;
	struct search search = {.claims = claims};
	descend(&search, (struct field){.offset = offset, .shape = shape}, (struct within){0}, 0);
	const struct claim *claim =
	        search.members > 1 && search.may_be_anything ? NULL : search.found;
	g_hash_table_insert(claims->by_place, g_memdup2(&place, sizeof place), (void *)claim);
	return claim;
}
