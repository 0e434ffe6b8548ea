/*
 * Names the attributes of sets, and the scope that an unforced thunk or a function keeps. The
 * latter names are in brackets, as in "[unforced thunk at a.nix:3]".
 */
#include "nix.h"
#include "source_file.h"

enum { WORD = sizeof(uintptr_t) };

static struct found_name attribute_name(struct reader *reader, uintptr_t symbol)
{
	return (struct found_name){nix_symbol_name(reader, symbol), 0};
}

/* The result has no name if `expression` is not an Expr, and so the value is not what it seems. */
static struct found_name describe(struct reader *reader, const char *what, uintptr_t expression)
{
	struct source_place place = {0};
	if (!nix_place_of(reader, expression, &place))
		return (struct found_name){0};
	place.function = nix_function_name(reader, expression);
	return (struct found_name){source_label(reader, what, &place), 0};
}

static struct found_name thunk_name(struct reader *reader, uintptr_t expression)
{
	return describe(reader, "unforced thunk", expression);
}

static struct found_name function_name(struct reader *reader, uintptr_t lambda)
{
	return describe(reader, "function", lambda);
}

static struct found_name call_name(struct reader *reader, uintptr_t lambda)
{
	return describe(reader, "unforced call of function", lambda);
}

/* Built-in functions such as map delay calls in this way. The function may be delayed too.
 */
static const char *name_of_call(struct reader *reader, uintptr_t function)
{
	enum { MOST_ARGUMENTS = 4 };
	uintptr_t value[3], addresses[2] = {function};
	enum nix_closure kind = NIX_CALL;
	for (int i = 0; i < MOST_ARGUMENTS && kind == NIX_CALL; i++)
		kind = reader->target->read(reader->target, addresses[0], value,
		                            nix_layout(reader)->value_bytes)
		               ? nix_read_closure(reader, value, addresses, &(size_t){0})
		               : NIX_NO_CLOSURE;
	const char *name = kind == NIX_FUNCTION || kind == NIX_THUNK
	                           ? reader_cached(reader, addresses[1], call_name).name
	                           : NULL;
	return name ? name : "[unforced call]";
}

static void label_value(const struct heap_object *object, labeler *put)
{
	struct reader *reader = object->reader;
	uintptr_t addresses[2];
	size_t offset;
	const enum nix_closure kind = nix_read_closure(reader, object->words, addresses, &offset);
	if (!kind || !addresses[0]) /* a thunk that is being forced has no environment */
		return;
	const char *name = kind == NIX_CALL
	                           ? name_of_call(reader, addresses[0])
	                           : reader_cached(reader, addresses[1],
	                                           kind == NIX_THUNK ? thunk_name : function_name)
	                                     .name;
	if (name)
		put(object->address, offset, name);
	if (kind == NIX_CALL)
		put(object->address, offset + WORD, name);
}

/* An attribute's first word has its name, and its second word has its value. */
static void label_set(const struct heap_object *object, struct nix_set set, labeler *put)
{
	struct reader *reader = object->reader;
	const uintptr_t mask = nix_layout(reader)->has_tables ? UINT32_MAX : UINTPTR_MAX;
	if (set.has_base)
		put(object->address, 2 * (size_t)WORD, "[left operand of //]");
	for (size_t i = 0, at = set.first; i < set.count; i++, at += set.stride) {
		const char *name =
		        reader_cached(reader, object->words[at / WORD] & mask, attribute_name).name;
		if (name)
			put(object->address, at + WORD, name);
	}
}

void nix_label(const struct heap_object *object, labeler *put)
{
	const struct nix_set set = nix_read_set(object, true);
	if (set.stride)
		label_set(object, set, put);
	else if (nix_is_value(object->reader, object->size, object->words[0]))
		label_value(object, put);
}
