/*
 * Names what holds objects in a snapshot of Guile: the variables of modules, the values of their
 * parameters and fluids, the fields of records, closures, promises, and the entries of weak tables
 * that can never go. A name that is not from the program's source is in brackets.
 */
#include "guile.h"
#include "inspect/object_layout.h"

#include <limits.h>

/* A walk along a list has a limit, because a heap that is read from outside may be damaged. */
enum { LONGEST_LIST = 1000, MOST_THREADS = 10000 };

static const char *type_of_struct(struct reader *reader, uintptr_t header)
{
	return (header & TAG_BITS) == TAG_STRUCT
	               ? reader_cached(reader, guile_vtable_fields(reader, header),
	                               guile_read_vtable)
	                         .name
	               : NULL;
}

static bool is_type(const char *type, const char *name)
{
	return type && strcmp(type, name) == 0;
}

static struct found_name symbol_name(struct reader *reader, uintptr_t symbol)
{
	return (struct found_name){guile_symbol_name(reader, symbol), 0};
}

static size_t words_at(const struct reader *reader, uintptr_t address)
{
	const struct target_object slot = reader->target->object_at(reader->target, address);
	return slot.start == address ? slot.size / GUILE_WORD : 0;
}

/* Fluids */

/*
 * A thread's structure and its handle point to each other. A thread that is just starting is in the
 * list already, but has #f for its handle.
 */
static bool is_thread(const struct reader *reader, uintptr_t address, bool may_be_starting)
{
	if (words_at(reader, address) <= (size_t)guile_release(reader)->thread.dynamic_state + 2)
		return false;
	const uintptr_t handle = reader_word(reader, address, guile_release(reader)->thread.handle);
	return (may_be_starting && handle == GUILE_FALSE) ||
	       (guile_has_tag(reader, handle, TAG_SMOB) &&
	        reader_word(reader, handle, 1) == address);
}

/* Each thread begins with the address of the next one. The count ends at the last that has started.
 */
static size_t count_threads(const struct reader *reader, uintptr_t thread)
{
	size_t count = 0;
	for (size_t seen = 1; seen <= MOST_THREADS && is_thread(reader, thread, true); seen++) {
		count = is_thread(reader, thread, false) ? seen : count;
		thread = reader_word(reader, thread, 0);
	}
	return count;
}

static bool has_more_threads(struct reader *reader, const uintptr_t *words, uintptr_t count)
{
	return count_threads(reader, *words) > count;
}

/* Other static variables point to single threads, so the list is the one that leads to most. */
static struct found_name find_threads(struct reader *reader,
                                      __attribute__((unused)) uintptr_t unused)
{
	uintptr_t first = 0;
	for (uintptr_t at = 0;
	     (at = guile_find_static(reader, at, has_more_threads, count_threads(reader, first)));)
		first = reader_word(reader, at, 0);
	return (struct found_name){"", first};
}

static void label_binding(const struct reader *reader, uintptr_t holder, long index,
                          const char *name, labeler *put)
{
	const uintptr_t value = holder ? reader_word(reader, holder, index) : 0;
	if (!guile_is_address(value))
		return;
	put(holder, LABEL_BINDINGS, "");
	put(value, LABEL_BOUND, name);
}

/*
 * A thread has a small cache of fluids and their values, and two tables for the others. Its dynamic
 * stack has each value that `parameterize` has replaced, in a variable that follows the fluid.
 */
static void label_values_in_thread(const struct reader *reader, uintptr_t thread, uintptr_t fluid,
                                   const char *name, labeler *put)
{
	enum { THREAD_LOCAL_VALUES, VALUES, CACHE = 4, CACHE_END = CACHE + 2 * 16 };
	const long at = guile_release(reader)->thread.dynamic_state;
	const uintptr_t state = reader_word(reader, thread, at),
	                base = reader_word(reader, thread, at + 1),
	                height = (reader_word(reader, thread, at + 2) - base) / GUILE_WORD;
	const uintptr_t locals = reader_word(reader, state, THREAD_LOCAL_VALUES);
	if (words_at(reader, state) < CACHE_END || !guile_has_tag(reader, locals, TAG_HASH_TABLE))
		return;
	for (long i = CACHE; i < CACHE_END; i += 2)
		if (reader_word(reader, state, i) == fluid)
			label_binding(reader, state, i + 1, name, put);
	label_binding(reader, guile_hash_entry(reader, locals, fluid), 1, name, put);
	label_binding(reader, guile_weak_entry(reader, reader_word(reader, state, VALUES), fluid),
	              WEAK_VALUE, name, put);
	for (long i = 0, end = height <= words_at(reader, base) ? (long)height : 0; i + 1 < end;
	     i++)
		if (reader_word(reader, base, i) == fluid &&
		    guile_has_tag(reader, reader_word(reader, base, i + 1), TAG_VARIABLE))
			label_binding(reader, reader_word(reader, base, i + 1), 1, name, put);
}

/* A parameter's second field is its fluid. */
static void label_fluid(struct reader *reader, uintptr_t value, const char *name, labeler *put)
{
	if (guile_is_address(value) &&
	    is_type(type_of_struct(reader, reader_word(reader, value, 0)), "<parameter>"))
		value = reader_word(reader, value, guile_release(reader)->header + 1);
	if (!guile_has_tag(reader, value, TAG_FLUID))
		return;
	uintptr_t thread = reader_cached(reader, 0, find_threads).number;
	for (size_t left = count_threads(reader, thread); left > 0; left--) {
		label_values_in_thread(reader, thread, value, name, put);
		thread = reader_word(reader, thread, 0);
	}
}

/* Modules and records */

static void label_bucket(struct reader *reader, uintptr_t list, labeler *put)
{
	for (int i = 0; i < LONGEST_LIST && guile_is_pair(reader, list);
	     i++, list = reader_word(reader, list, 1)) {
		const uintptr_t entry = reader_word(reader, list, 0),
		                variable = reader_word(reader, entry, 1);
		const char *name =
		        guile_has_tag(reader, variable, TAG_VARIABLE)
		                ? reader_cached(reader, reader_word(reader, entry, 0), symbol_name)
		                          .name
		                : NULL;
		if (!name)
			continue;
		put(variable, LABEL_VARIABLE, name);
		label_fluid(reader, reader_word(reader, variable, 1), name, put);
	}
}

/* A module's first field is a hash table from symbols to variables. */
static void label_module(const struct heap_object *object, labeler *put)
{
	struct reader *reader = object->reader;
	const uintptr_t table = object->words[guile_release(reader)->header];
	const uintptr_t buckets =
	        guile_has_tag(reader, table, TAG_HASH_TABLE) ? reader_word(reader, table, 1) : 0;
	const uintptr_t count = guile_has_tag(reader, buckets, TAG_VECTOR)
	                                ? reader_word(reader, buckets, 0) >> 8
	                                : 0;
	for (uintptr_t i = count < words_at(reader, buckets) ? count : 0; i > 0; i--)
		label_bucket(reader, reader_word(reader, buckets, (long)i), put);
}

/* A compiled program's lists are not in the heap, where reading is slow. So each pair is cached. */
static struct found_name first_field(struct reader *reader, uintptr_t list)
{
	return (struct found_name){guile_is_pair(reader, list)
	                                   ? guile_symbol_name(reader, reader_word(reader, list, 0))
	                                   : NULL,
	                           reader_word(reader, list, 1)};
}

/* Returns the list of a record type's fields, or 0 for another vtable. */
static struct found_name fields_of(struct reader *reader, uintptr_t vtable)
{
	enum { FIELD_NAMES = 9 };
	const uintptr_t own = reader_word(reader, vtable, -guile_release(reader)->header);
	return (struct found_name){"", is_type(type_of_struct(reader, own), "record-type")
	                                       ? reader_word(reader, vtable, FIELD_NAMES)
	                                       : 0};
}

static void label_struct(const struct heap_object *object, labeler *put)
{
	struct reader *reader = object->reader;
	const uintptr_t vtable = guile_vtable_fields(reader, object->words[0]);
	const struct found_name type = reader_cached(reader, vtable, guile_read_vtable);
	const size_t first = (size_t)guile_release(reader)->header,
	             room = object->size / GUILE_WORD;
	if (!type.name || !type.number || type.number > room - first)
		return;
	if (is_type(type.name, "module"))
		label_module(object, put);
	struct found_name field = reader_cached(reader, vtable, fields_of);
	for (size_t i = first; i < first + type.number && guile_is_address(field.number); i++) {
		if (!(field = reader_cached(reader, field.number, first_field)).name)
			return;
		if (guile_is_address(object->words[i]))
			put(object->address, i * GUILE_WORD, field.name);
	}
}

/* Closures and promises */

static const char *procedure_label(const struct reader *reader, const struct source_place *place)
{
	static char text[PATH_MAX];
	char digits[sizeof ":4294967295"] = "", *line = digits + sizeof digits - 1, *out = text;
	for (uint32_t rest = place->line; rest; rest /= 10)
		*--line = (char)('0' + rest % 10);
	if (place->line)
		*--line = ':';
	const char *const parts[] = {"[",
	                             place->function ? place->function : "lambda",
	                             place->file ? " at " : "",
	                             place->file ? place->file : "",
	                             line,
	                             "]"};
	for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
		for (const char *at = parts[i]; *at && out < text + sizeof text - 1; at++)
			*out++ = *at;
	*out = '\0';
	return reader->target->intern(reader->target, text);
}

enum { IS_COMPILED, IS_EVALUATED, HAS_NO_SOURCE };

static struct found_name describe_code(struct reader *reader, uintptr_t code)
{
	struct source_place place = {0};
	guile_place_of(reader, code, &place);
	if (guile_is_eval(&place) || (!place.function && !place.file))
		return (struct found_name){"", place.file ? IS_EVALUATED : HAS_NO_SOURCE};
	return (struct found_name){procedure_label(reader, &place), IS_COMPILED};
}

static void label_closure(const struct heap_object *object, labeler *put)
{
	struct reader *reader = object->reader;
	const uintptr_t end = CLOSURE_FREE + (object->words[0] >> CLOSURE_COUNT_SHIFT);
	if (end == CLOSURE_FREE || end > object->size / GUILE_WORD)
		return;
	const struct found_name code =
	        reader_cached(reader, object->words[CLOSURE_CODE], describe_code);
	const char *label = code.number == IS_COMPILED ? code.name : NULL;
	if (code.number == IS_EVALUATED && guile_eval_body(reader, object->address))
		label = procedure_label(
		        reader, &(struct source_place){
		                        .function = guile_eval_name(reader, object->address)});
	for (size_t i = CLOSURE_FREE; label && i < end; i++)
		if (guile_is_address(object->words[i]))
			put(object->address, i * GUILE_WORD, label);
}

/* A promise has its thunk until it is forced, and then its value. */
static void label_smob(const struct heap_object *object, labeler *put)
{
	enum { IS_FORCED = 1 << 16 };
	const uintptr_t header = object->words[0];
	if (!(header >> 32) && is_type(guile_smob_name(object->reader, header), "promise"))
		put(object->address, GUILE_WORD,
		    header & IS_FORCED ? "[forced value]" : "[not yet forced]");
}

/* Weak tables */

/* Searches the first few objects that a value leads to, breadth first. */
static bool leads_to(const struct reader *reader, uintptr_t value, uintptr_t key)
{
	enum { MOST_OBJECTS = 32, MOST_WORDS = 32 };
	const struct target *target = reader->target;
	uintptr_t queue[MOST_OBJECTS] = {value}, words[MOST_WORDS];
	for (size_t next = 0, end = 1; next < end; next++) {
		const struct target_object slot = target->object_at(target, queue[next]);
		const size_t size = slot.size < sizeof words ? slot.size : sizeof words;
		if (slot.start != queue[next] || slot.kind != KIND_NORMAL ||
		    !target->read(target, slot.start, words, size))
			continue;
		for (size_t i = 0; i < size / GUILE_WORD; i++)
			if (words[i] == key)
				return true;
			else if (guile_is_address(words[i]) && words[i] != slot.start &&
			         end < MOST_OBJECTS)
				queue[end++] = words[i];
	}
	return value == key;
}

/*
 * A table holds its values strongly, so an entry whose value leads back to its key never goes. Most
 * tables have no such entry, so after many misses in a row only some entries are searched.
 */
static void label_weak_table(const struct heap_object *object, labeler *put)
{
	enum { MANY_MISSES = 256, STRIDE = 64 };
	const struct reader *reader = object->reader;
	const struct guile_weak_table table = guile_weak_table(reader, object->address);
	if (!table.has_weak_keys || table.count > words_at(reader, table.buckets))
		return;
	for (size_t bucket = 0, misses = 0; bucket < table.count;
	     bucket += misses < MANY_MISSES ? 1 : STRIDE) {
		uintptr_t entry = reader_word(reader, table.buckets, (long)bucket);
		for (int i = 0; entry && i < LONGEST_LIST;
		     i++, entry = reader_word(reader, entry, WEAK_NEXT)) {
			const uintptr_t key = reader_word(reader, entry, WEAK_KEY),
			                value = reader_word(reader, entry, WEAK_VALUE);
			const bool holds_key = guile_is_address(key) && guile_is_address(value) &&
			                       leads_to(reader, value, key);
			misses = holds_key ? 0 : misses + 1;
			if (holds_key)
				put(entry, (size_t)WEAK_VALUE * GUILE_WORD,
				    "[value that holds its own key]");
		}
	}
}

void guile_label(const struct heap_object *object, labeler *put)
{
	const uintptr_t header = object->words[0];
	if ((header & TAG_BITS) == TAG_STRUCT)
		label_struct(object, put);
	else if ((header & CELL_TAG_BITS) == TAG_PROGRAM)
		label_closure(object, put);
	else if ((header & CELL_TAG_BITS) == TAG_SMOB)
		label_smob(object, put);
	else if (header == TAG_WEAK_TABLE)
		label_weak_table(object, put);
}
