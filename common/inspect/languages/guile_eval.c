/*
 * Names the procedures that `eval` makes.
 *
 * The evaluator turns each expression into a closure of its own code, and keeps no lines. A
 * procedure is such a closure too. It has its body and its environment as free variables, and its
 * name is in libguile's weak table of procedure properties.
 */
#include "guile.h"

enum { MOST_FREE_VARIABLES = 14, MOST_PROPERTIES = 16 };

bool guile_is_eval(const struct source_place *place)
{
	return place->file && strcmp(place->file, "ice-9/eval.scm") == 0;
}

/*
 * An environment is a vector, or at the top level a module. The body is in a variable, since it is
 * prepared only at the first call.
 */
unsigned guile_eval_body(const struct reader *reader, uintptr_t closure)
{
	const uintptr_t count = reader_word(reader, closure, 0) >> CLOSURE_COUNT_SHIFT;
	unsigned body = 0;
	bool has_environment = false;
	for (unsigned i = CLOSURE_FREE; count < MOST_FREE_VARIABLES && i < CLOSURE_FREE + count;
	     i++) {
		const uintptr_t value = reader_word(reader, closure, i),
		                header =
		                        guile_is_address(value) ? reader_word(reader, value, 0) : 0;
		has_environment |=
		        (header & CELL_TAG_BITS) == TAG_VECTOR || (header & TAG_BITS) == TAG_STRUCT;
		if (!body && (header & CELL_TAG_BITS) == TAG_VARIABLE)
			body = i;
	}
	return has_environment ? body : 0;
}

/* A procedure's entry in the table is a flag, followed by a list of pairs. */
static const char *name_in(const struct reader *reader, uintptr_t table, uintptr_t closure)
{
	const uintptr_t entry = guile_weak_entry(reader, table, closure),
	                wanted = reader_word(reader, guile_state(reader)->name, 0);
	uintptr_t list = entry && wanted ? reader_word(reader, entry, WEAK_VALUE) : 0;
	for (int i = 0; i < MOST_PROPERTIES && guile_is_pair(reader, list);
	     i++, list = reader_word(reader, list, 1)) {
		const uintptr_t property = reader_word(reader, list, 0);
		if (guile_is_address(property) && reader_word(reader, property, 0) == wanted)
			return guile_symbol_name(reader, reader_word(reader, property, 1));
	}
	return NULL;
}

static bool is_weak_table(struct reader *reader, const uintptr_t *words,
                          __attribute__((unused)) uintptr_t data)
{
	return guile_weak_table(reader, *words).has_weak_keys;
}

/*
 * The table is the one of libguile's weak tables that gives a procedure a name. Until that has
 * happened, all of them are tried. They exist before any Scheme runs, so they are listed only once.
 */
const char *guile_eval_name(struct reader *reader, uintptr_t closure)
{
	struct guile *guile = guile_state(reader);
	if (guile->property_table)
		return name_in(reader, guile->property_table, closure);
	for (uintptr_t at = 0; !guile->has_weak_tables &&
	                       guile->weak_table_count < MOST_WEAK_TABLES &&
	                       (at = guile_find_static(reader, at, is_weak_table, 0));)
		guile->weak_tables[guile->weak_table_count++] = reader_word(reader, at, 0);
	guile->has_weak_tables = true;
	for (size_t i = 0; i < guile->weak_table_count; i++) {
		const char *name = name_in(reader, guile->weak_tables[i], closure);
		if (name) {
			guile->property_table = guile->weak_tables[i];
			return name;
		}
	}
	return NULL;
}
