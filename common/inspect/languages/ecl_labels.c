/* Names special variables and their dynamic bindings, closures, and the slots of instances. */
#include "ecl.h"
#include "source_file.h"

enum { WORD = sizeof(uintptr_t), IS_SPECIAL = 2, SHORTEST_SYMBOL = 8, LONGEST_SYMBOL = 12 };

/* Offsets in words. A symbol's index among a thread's bindings is counted from its name. */
enum { CLOSURE_CODE = 1, CLOSURE_VARIABLES, COMPILED_VARIABLES = 1, COMPILED_BLOCK };
enum { SYMBOL_BINDING = 3 };

/* The indexes of slots in a class and in the definition of a slot. */
enum { CLASS_SLOTS = 6, DEFINITION_NAME = 0, DEFINITION_LOCATION = 9 };
enum { MOST_SLOTS = 1 << 10, SLOT_SHIFT = 48 };

static bool is_closure(unsigned type)
{
	return type == ECL_BYTECODE_CLOSURE || type == ECL_COMPILED_CLOSURE;
}

/* A special variable's global value is a field of its symbol, and so is a function's definition. */
static void label_symbol(const struct heap_object *object, labeler *put)
{
	const struct reader *reader = object->reader;
	const uintptr_t function = object->words[ECL_SYMBOL_FUNCTION];
	const bool is_special = ((const uint8_t *)object->words)[2] & IS_SPECIAL,
	           has_closure = is_closure(ecl_type_at(reader, function));
	const char *name =
	        is_special || has_closure ? ecl_symbol_name(reader, object->address) : NULL;
	if (name && is_special)
		put(object->address, LABEL_VARIABLE, name);
	if (name && has_closure && (name = READER_JOIN(reader, "closure of ", name)))
		put(function, LABEL_VARIABLE, name);
}

static struct found_name interpreted_closure(struct reader *reader, uintptr_t bytecodes)
{
	struct source_place place = {0};
	if (!ecl_place_of_bytecodes(reader, bytecodes, &place))
		return (struct found_name){0};
	if (place.function)
		place.file = NULL;
	return (struct found_name){
	        source_label(reader, place.function ? "closure of" : "closure", &place), 0};
}

/* ECL keeps neither the name nor the position of a compiled LAMBDA. */
static struct found_name compiled_closure(struct reader *reader, uintptr_t block)
{
	const struct source_place place = {.file = ecl_source_of_block(reader, block)};
	return (struct found_name){source_label(reader, "compiled closure", &place), 0};
}

static uintptr_t slot_of(const struct reader *reader, uintptr_t instance, long index)
{
	return ecl_type_at(reader, instance) == ECL_INSTANCE &&
	                       reader_word(reader, instance, ECL_INSTANCE_LENGTH) > (size_t)index
	               ? reader_word(reader, reader_word(reader, instance, ECL_INSTANCE_SLOTS),
	                             index)
	               : ECL_NIL;
}

/* The key has a slot's index above a list of definitions. A slot without a name gets "". */
static struct found_name slot_name(struct reader *reader, uintptr_t key)
{
	const uintptr_t location = key >> SLOT_SHIFT << 2 | ECL_TAG_FIXNUM;
	uintptr_t list = key & (((uintptr_t)1 << SLOT_SHIFT) - 1);
	const char *name = NULL;
	for (int i = 0; !name && i < MOST_SLOTS && ecl_is_cons(list);
	     i++, list = ecl_cdr(reader, list))
		if (slot_of(reader, ecl_car(reader, list), DEFINITION_LOCATION) == location)
			name = ecl_symbol_name(
			        reader, slot_of(reader, ecl_car(reader, list), DEFINITION_NAME));
	return (struct found_name){name ? name : "", 0};
}

/* An instance keeps the definitions that it was made with. A structure has only its class's. */
static void label_slots(const struct heap_object *object, labeler *put)
{
	struct reader *reader = object->reader;
	const uintptr_t *words = object->words, count = words[ECL_INSTANCE_LENGTH],
	                slots = words[ECL_INSTANCE_SLOTS];
	const uintptr_t definitions =
	        ecl_is_cons(words[ECL_INSTANCE_DEFINITIONS])
	                ? words[ECL_INSTANCE_DEFINITIONS]
	                : slot_of(reader, words[ECL_INSTANCE_CLASS], CLASS_SLOTS);
	for (size_t i = 0; i < count && count <= MOST_SLOTS && ecl_is_cons(definitions); i++) {
		const uintptr_t value = reader_word(reader, slots, (long)i);
		const char *name =
		        value >= TARGET_PAGE && (value & ECL_TAG_MASK) <= ECL_TAG_LIST
		                ? reader_cached(reader, definitions | i << SLOT_SHIFT, slot_name)
		                          .name
		                : "";
		if (*name)
			put(slots, i * WORD, name);
	}
}

static struct found_name bound_symbol(struct reader *reader, uintptr_t symbol)
{
	return (struct found_name){
	        ecl_symbol_name(reader, symbol),
	        reader_word(reader, symbol, ecl_name_offset(reader, symbol) + SYMBOL_BINDING)};
}

/* A symbol as a value is left alone, since it may be a variable itself. */
static void label_bound(const struct reader *reader, uintptr_t value, const char *name,
                        labeler *put)
{
	const unsigned type = ecl_type_at(reader, value);
	if (ecl_is_cons(value) || (type && type != ECL_SYMBOL))
		put(value & ~(uintptr_t)ECL_TAG_MASK, LABEL_BOUND, name);
}

/* Both a binding's current value and the value that it hides go by the symbol's name. */
static void label_bindings(const struct heap_object *process, labeler *put)
{
	struct reader *reader = process->reader;
	struct ecl_thread thread;
	if (!ecl_read_thread(reader->target, process->words[ECL_PROCESS_ENVIRONMENT], &thread))
		return;
	put(thread.bindings.start, LABEL_BINDINGS, "");
	for (size_t at = 0; at < thread.binding_stack.size; at += 2 * (size_t)WORD) {
		const uintptr_t entry = thread.binding_stack.start + at;
		const struct found_name symbol =
		        reader_cached(reader, reader_word(reader, entry, 0), bound_symbol);
		if (!symbol.name || symbol.number >= thread.bindings.size / WORD)
			continue;
		label_bound(reader, reader_word(reader, thread.bindings.start, (long)symbol.number),
		            symbol.name, put);
		label_bound(reader, reader_word(reader, entry, 1), symbol.name, put);
	}
}

static void label_closure(const struct heap_object *object, bool is_compiled, labeler *put)
{
	const char *name = is_compiled
	                           ? reader_cached(object->reader, object->words[COMPILED_BLOCK],
	                                           compiled_closure)
	                                     .name
	                           : reader_cached(object->reader, object->words[CLOSURE_CODE],
	                                           interpreted_closure)
	                                     .name;
	if (name)
		put(object->address,
		    (size_t)WORD * (is_compiled ? COMPILED_VARIABLES : CLOSURE_VARIABLES), name);
}

/* A cons, or a buffer that begins with an address, may have any first byte. */
void ecl_label(const struct heap_object *object, labeler *put)
{
	const size_t words = object->size / WORD;
	const unsigned type =
	        words > 2 && !(object->words[0] >> 32) ? (uint8_t)object->words[0] : 0;
	if (type == ECL_SYMBOL && words >= SHORTEST_SYMBOL && words <= LONGEST_SYMBOL)
		label_symbol(object, put);
	else if (is_closure(type) && object->words[ECL_FUNCTION_ENTRY] >= TARGET_PAGE)
		label_closure(object, type == ECL_COMPILED_CLOSURE, put);
	else if (type == ECL_INSTANCE && words > ECL_INSTANCE_SLOTS)
		label_slots(object, put);
	else if (type == ECL_PROCESS && words > ECL_PROCESS_ENVIRONMENT)
		label_bindings(object, put);
}
