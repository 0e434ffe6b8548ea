#include "c_types.h"

#include "c_declarations.h"

/* An expression that goes through more typedefs and members than this gets no type. */
enum { MAX_STEPS = 32 };

struct reader {
	struct c_scope scope;
	int steps;
};

static const struct c_type unknown;

/*
 * A typedef is expanded only to look inside it, so that types keep the names that the user wrote.
 */
static struct c_type open_typedefs(struct reader *reader, struct c_type type)
{
	while (type.first && !type.pointers && type.first == type.last &&
	       reader->steps++ < MAX_STEPS) {
		struct c_type meaning = c_find_typedef(&reader->scope, type.first->text);
		if (!meaning.first)
			break;
		type = meaning;
	}
	return type;
}

static struct c_type pointee(struct reader *reader, struct c_type type)
{
	type = open_typedefs(reader, type);
	type.dimensions -= type.dimensions > 0;
	return type.pointers-- > 0 ? type : unknown;
}

static struct c_type member(struct reader *reader, struct c_type type, const char *name)
{
	type = open_typedefs(reader, type);
	return type.first && !type.pointers ? c_find_member(&reader->scope, type, name) : unknown;
}

/* Finds the type of a variable with any `*`, `[]`, `.`, `->` and parentheses applied to it. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_STEPS */
static struct c_type of_expression(struct reader *reader, const struct token *first,
                                   const struct token *end)
{
	if (first >= end || reader->steps++ >= MAX_STEPS)
		return unknown;
	if (token_is(first, "*"))
		return pointee(reader, of_expression(reader, first + 1, end));
	bool is_group = token_is(first, "(");
	struct c_type type = is_group ? of_expression(reader, first + 1, first->partner)
	                              : c_find_variable(&reader->scope, first);
	for (const struct token *next = (is_group ? first->partner : first) + 1;
	     next < end && type.first;) {
		if (token_is_any(next, TEXTS("[", "->")))
			type = pointee(reader, type);
		else if (!token_is(next, "."))
			return unknown;
		if (!next->partner)
			type = member(reader, type, next[1].text);
		next = next->partner ? next->partner + 1 : next + 2;
	}
	return type;
}

const struct token *c_unary_end(const struct token *token)
{
	while (token_is(token, "*"))
		token++;
	token = (token->partner ? token->partner : token) + 1;
	while (token_is_any(token, TEXTS("[", "->", ".")) && token[1].kind)
		token = token->partner ? token->partner + 1 : token + 2;
	return token;
}

static char *of_sizeof(struct reader *reader, const struct token *keyword)
{
	const struct token *operand = keyword + 1;
	if (token_is(operand, "(") && c_starts_type(&reader->scope, operand + 1)) {
		if (!token_is_any(operand + 1, TEXTS("typeof", "__typeof__", "__typeof")))
			return c_spell(operand + 1, operand->partner);
		return c_type_name(of_expression(reader, operand + 2, operand->partner));
	}
	return c_type_name(of_expression(reader, operand, c_unary_end(operand)));
}

/* In `sizeof(struct header) + n * sizeof(item)`, the object is the header. */
static char *of_size(struct reader *reader, const struct token *first, enum extent *extent)
{
	const struct token *end = token_item_end(first), *element = NULL;
	int arrays = 0;
	*extent = EXTENT_ONE;
	for (const struct token *token = first; token < end; token++) {
		if (token_is_any(token, TEXTS("__builtin_offsetof", "offsetof")) &&
		    token_is(token + 1, "("))
			return c_spell(token + 2, token_item_end(token + 2));
		if (!token_is(token, "sizeof") || token + 1 >= end)
			continue;
		const struct token *before = token - 1, *after = MIN(c_unary_end(token + 1), end);
		for (; before >= first && token_is(before, "(") && before->partner == after;
		     after++)
			before--;
		if (token_is(before, "/") || token_is(after, "/")) /* a count of elements */
			continue;
		if (!token_is(before, "*") && !token_is(after, "*"))
			return of_sizeof(reader, token);
		element = arrays++ ? element : token;
	}
	*extent = arrays == 1 ? EXTENT_MANY : EXTENT_ONE;
	return element ? of_sizeof(reader, element) : NULL;
}

static const struct token *target_start(const struct token *last)
{
	const struct token *first = last;
	for (;;) {
		while (token_is(first, "]"))
			first = first->partner - 1;
		if (token_is(first, ")"))
			first = first->partner;
		if (!first->kind || !token_is_any(first - 1, TEXTS(".", "->")))
			return first;
		first -= 2;
	}
}

/* Returns the pointer type that the call's result is cast or assigned to. */
static struct c_type of_destination(struct reader *reader, const struct token *allocator)
{
	const struct token *before = allocator - 1;
	while (token_is(before, "("))
		before--;
	if (token_is(before, ")") && c_starts_type(&reader->scope, before->partner + 1))
		return c_read_cast(before->partner);
	if (!token_is(before, "=") || before + 1 != allocator)
		return unknown;
	struct c_type declared = c_declared_at(before - 1);
	if (declared.first)
		return declared;
	const struct token *first = target_start(before - 1);
	while (first->kind && token_is(first - 1, "*"))
		first--;
	return of_expression(reader, first, before);
}

char *c_type_allocated(const struct function *function, const struct token *allocator,
                       const struct token *size, enum extent *extent)
{
	struct reader reader = {{function, allocator}, 0};
	char *name = size ? of_size(&reader, size, extent) : NULL;
	if (name)
		return name;
	reader.steps = 0;
	*extent = EXTENT_UNKNOWN;
	name = c_type_name(pointee(&reader, of_destination(&reader, allocator)));
	/* For plain bytes, the site is a more useful name than the type. */
	if (name && g_strv_contains(TEXTS("void", "char", "unsigned char"), name))
		g_clear_pointer(&name, g_free);
	return name;
}
