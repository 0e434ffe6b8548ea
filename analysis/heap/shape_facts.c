/*
 * A reference to a shape is twice its number, plus 1 if the shape is reached through a deferred
 * one. That bit is kept because shapes.c treats only an array that is reached directly as open at
 * its end. The reference 0 stands for an unknown shape.
 */
#include "shape_facts.h"

#define SHAPE_QUESTION "shape %" G_GUINT64_FORMAT

struct shape_facts {
	struct binary *binary;
	GHashTable *numbers; /* of the shapes that have been told */
	GHashTable *decoded; /* by a table of facts and a reference */
	GPtrArray *pool;
};

struct shape_facts *shape_facts_new(struct binary *binary)
{
	const struct shape_facts facts = {
	        binary, g_hash_table_new(NULL, NULL),
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), shape_pool_new()};
	return g_memdup2(&facts, sizeof facts);
}

void shape_facts_free(struct shape_facts *facts)
{
	g_hash_table_unref(facts->numbers);
	g_hash_table_unref(facts->decoded);
	g_ptr_array_unref(facts->pool);
	g_free(facts);
}

static uint64_t number_of(const struct shape_facts *facts, const struct shape *shape)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(facts->numbers, shape));
}

static void put_reference(struct shape_facts *facts, GString *answer, struct shape *shape,
                          GQueue *untold)
{
	struct shape *found = shape_found(shape);
	if (found && !number_of(facts, found)) {
		g_hash_table_insert(facts->numbers, found,
		                    GSIZE_TO_POINTER(binary_next_number(facts->binary)));
		g_queue_push_tail(untold, found);
	}
	fact_put_number(answer, found ? number_of(facts, found) * 2 + (found != shape) : 0);
}

static void put_references(struct shape_facts *facts, GString *answer, const struct shape *shape,
                           GQueue *untold)
{
	put_reference(facts, answer, shape->inner, untold);
	for (unsigned i = 0; shape->fields && i < shape->fields->len; i++) {
		const struct field *field = &g_array_index(shape->fields, struct field, i);
		fact_put_text(answer, field->name);
		fact_put_number(answer, field->offset);
		fact_put_number(answer, field->size);
		put_reference(facts, answer, field->shape, untold);
	}
}

static void tell_shape(struct shape_facts *facts, const struct shape *shape, GQueue *untold)
{
	g_autoptr(GString) answer = g_string_new(NULL);
	g_autofree char *question = fact_question(SHAPE_QUESTION, number_of(facts, shape));
	fact_put_number(answer, shape->kind);
	fact_put_text(answer, shape->name);
	fact_put_number(answer, shape->size);
	fact_put_text(answer, shape->number_name);
	fact_put_number(answer, shape->number_form);
	put_references(facts, answer, shape, untold);
	binary_tell(facts->binary, question, answer->str);
}

/* The question comes last, so a file of names that is cut short has no type that is half there. */
void shape_facts_tell(struct shape_facts *facts, const char *question, struct typed answer)
{
	g_autoptr(GString) text = g_string_new(NULL);
	GQueue untold = G_QUEUE_INIT;
	put_reference(facts, text, answer.shape, &untold);
	fact_put_number(text, answer.extent);
	for (const struct shape *shape; (shape = g_queue_pop_head(&untold));)
		tell_shape(facts, shape, &untold);
	binary_tell(facts->binary, question, text->str);
}

/* A shape that has been made, and whose fact is still to be read. */
struct unread {
	struct shape *shape;
	struct fact fact;
};

static struct shape *shape_numbered(struct shape_facts *facts, GHashTable *table, uint64_t number,
                                    GArray *unread)
{
	g_autofree char *question = fact_question(SHAPE_QUESTION, number),
	                *key = g_strdup_printf("%p %s", (void *)table, question);
	struct shape *shape = g_hash_table_lookup(facts->decoded, key);
	struct fact fact = {g_hash_table_lookup(table, question), table};
	const uint64_t kind = fact_take_number(&fact);
	if (shape || !fact.at || kind >= SHAPE_DEFERRED)
		return shape;
	shape = shape_new(facts->pool, (struct shape){.kind = (enum shape_kind)kind});
	g_hash_table_insert(facts->decoded, g_steal_pointer(&key), shape);
	g_array_append_vals(unread, &(struct unread){shape, fact}, 1);
	return shape;
}

static struct shape *take_reference(struct shape_facts *facts, struct fact *fact, GArray *unread)
{
	const uint64_t reference = fact_take_number(fact);
	struct shape *shape =
	        reference ? shape_numbered(facts, fact->table, reference / 2, unread) : NULL;
	return shape && reference % 2
	               ? shape_new(facts->pool,
	                           (struct shape){.kind = SHAPE_DEFERRED, .inner = shape})
	               : shape;
}

static void read_shape(struct shape_facts *facts, struct unread next, GArray *unread)
{
	struct model *model = binary_model(facts->binary);
	struct shape *shape = next.shape;
	struct fact *fact = &next.fact;
	shape->name = fact_take_text(fact, model);
	shape->size = fact_take_number(fact);
	shape->number_name = fact_take_text(fact, model);
	const uint64_t form = fact_take_number(fact);
	shape->number_form = form <= NUMBER_FLOATING ? (enum number_form)form : NUMBER_UNKNOWN;
	shape->inner = take_reference(facts, fact, unread);
	for (struct field field; shape->fields && (field.name = fact_take_text(fact, model));) {
		field.offset = fact_take_number(fact);
		field.size = fact_take_number(fact);
		field.shape = take_reference(facts, fact, unread);
		g_array_append_val(shape->fields, field);
	}
}

struct typed shape_facts_decode(struct shape_facts *facts, struct fact answer)
{
	g_autoptr(GArray) unread = g_array_new(FALSE, FALSE, sizeof(struct unread));
	struct shape *shape = take_reference(facts, &answer, unread);
	const uint64_t extent = fact_take_number(&answer);
	for (unsigned i = 0; i < unread->len; i++)
		read_shape(facts, g_array_index(unread, struct unread, i), unread);
	return (struct typed){shape_found(shape), (enum extent)MIN(extent, EXTENT_UNKNOWN)};
}
