#include "c_declarations.h"

#define TAGS "struct", "union", "enum"
#define QUALIFIERS "const", "volatile", "restrict", "__restrict", "__restrict__", "__const"
#define STORAGE                                                                                    \
	"static", "extern", "register", "auto", "typedef", "__thread", "_Thread_local",            \
	        "__extension__"
#define BASIC                                                                                      \
	"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool",  \
	        "_Complex", "_Atomic", "__int128"

static const struct c_type unknown;

static bool is_specifier(const struct token *token)
{
	return token->kind == TOKEN_WORD &&
	       !token_is_any(token, TEXTS("return", "else", "do", "goto", "case", "sizeof"));
}

/* Whether this brace opens the members of a structure rather than a block. */
static bool opens_members(const struct token *brace)
{
	return token_is(brace, "{") &&
	       (token_is_any(brace - 1, TEXTS(TAGS)) ||
	        (brace[-1].kind == TOKEN_WORD && token_is_any(brace - 2, TEXTS(TAGS))));
}

static const struct token *skip_stars_back(const struct token *token, int *pointers)
{
	for (; token_is_any(token, TEXTS("*", QUALIFIERS)); token--)
		*pointers += token_is(token, "*");
	return token;
}

/* Goes back from a comma between declarators to the statement's start. Null within parentheses. */
static const struct token *statement_start(const struct token *token)
{
	for (; token->kind && !token_is_any(token, TEXTS(";", "{")); token--) {
		if (token_is_any(token, TEXTS("(", "[")))
			return token_is(token - 1, "for") ? token + 1 : NULL;
		if (token_is(token, "}") && !opens_members(token->partner) &&
		    !token_is(token->partner - 1, "="))
			break;
		if (token->partner)
			token = token->partner;
	}
	return token + 1;
}

/* Returns the last specifier of a declaration that has several declarators. */
static const struct token *last_specifier(const struct token *start)
{
	const struct token *token = start;
	while (is_specifier(token) || opens_members(token))
		token = (token->partner ? token->partner : token) + 1;
	if (token == start)
		return NULL;
	if (token_is(token, "*"))
		return token - 1;
	return token - start >= 2 && !token_is(token, "(") ? token - 2 : NULL;
}

static struct c_type specified_up_to(const struct token *last, int pointers)
{
	struct c_type type = {.pointers = pointers};
	const struct token *token = last;
	for (; is_specifier(token) || (token_is(token, "}") && opens_members(token->partner));
	     token--) {
		type.is_typedef |= token_is(token, "typedef");
		if (token_is_any(token, TEXTS(QUALIFIERS, STORAGE)))
			continue;
		type.last = type.last ? type.last : token;
		type.first = token = token->partner ? token->partner : token;
	}
	/* After any other token, `a * b` is a product. A ')' here is the end of an attribute. */
	bool starts = !token->kind || token_is_any(token, TEXTS(";", "{", "}", "(", ",", ")", ":"));
	return starts && type.first && !token_is_any(type.last, TEXTS(TAGS)) ? type : unknown;
}

struct c_type c_declared_at(const struct token *name)
{
	if (name->kind != TOKEN_WORD ||
	    !token_is_any(name + 1, TEXTS(";", ",", "=", "[", ")", ":", "__attribute__")))
		return unknown;
	int pointers = 0;
	for (const struct token *after = name + 1; token_is(after, "["); after = after->partner + 1)
		pointers++;
	const int dimensions = pointers;
	const struct token *last = skip_stars_back(name - 1, &pointers);
	if (token_is(last, ",")) {
		const struct token *start = statement_start(last);
		last = start ? last_specifier(start) : NULL;
	}
	struct c_type type = last ? specified_up_to(last, pointers) : unknown;
	type.dimensions = type.first ? dimensions : 0;
	return type;
}

struct c_type c_result_at(const struct token *name)
{
	int pointers = 0;
	const struct token *last = name - 1;
	while (token_is(last, ")") && token_is(last->partner - 1, "__attribute__"))
		last = last->partner - 2;
	last = skip_stars_back(last, &pointers);
	if (token_is(last, ",") && (last = statement_start(last)))
		last = last_specifier(last);
	while (last && token_is(last, ")") && token_is(last->partner - 1, "__attribute__"))
		last = last->partner - 2;
	return last ? specified_up_to(last, pointers) : unknown;
}

struct c_type c_read_cast(const struct token *opening)
{
	int pointers = 0;
	const struct token *last = skip_stars_back(opening->partner - 1, &pointers);
	return specified_up_to(last, pointers);
}

/* Whether `closing` ends the head of a `for` loop whose body contains `place`. */
static bool is_loop_around(const struct token *closing, const struct token *place)
{
	if (!token_is(closing->partner - 1, "for"))
		return false;
	for (const struct token *token = closing + 1; token < place; token++) {
		token = token->partner ? token->partner : token;
		if (token < place && token_is_any(token, TEXTS(";", "}")) &&
		    !token_is(token + 1, "else"))
			return false;
	}
	return true;
}

/* Searches backwards for a declaration, skipping the scopes that have already closed. */
static struct c_type find_name(const struct c_scope *scope, const char *name)
{
	for (const struct token *token = scope->place; token->kind; token--) {
		if (token->partner && token->partner < token &&
		    token->partner != scope->function->parameters &&
		    !is_loop_around(token, scope->place))
			token = token->partner;
		struct c_type type = token->text == name ? c_declared_at(token) : unknown;
		if (type.first)
			return type;
	}
	return unknown;
}

struct c_type c_find_variable(const struct c_scope *scope, const struct token *name)
{
	struct c_type type = name->kind == TOKEN_WORD ? find_name(scope, name->text) : unknown;
	return type.is_typedef ? unknown : type;
}

struct c_type c_find_typedef(const struct c_scope *scope, const char *name)
{
	struct c_type type = find_name(scope, name);
	return type.is_typedef ? type : unknown;
}

static const struct token *members_of(const struct c_scope *scope, struct c_type aggregate)
{
	if (aggregate.last->partner)
		return aggregate.last->partner;
	for (const struct token *token = scope->place; token->kind; token--)
		if (token->text == aggregate.last->text && opens_members(token + 1))
			return token + 1;
	return NULL;
}

struct c_type c_find_member(const struct c_scope *scope, struct c_type aggregate, const char *name)
{
	const struct token *members = members_of(scope, aggregate);
	if (!members)
		return unknown;
	FOR_EACH_INSIDE (token, members) {
		/* Skip nested brackets, except for an anonymous structure, whose members count. */
		if (token->partner > token &&
		    !(token_is(token, "{") && token_is(token->partner + 1, ";")))
			token = token->partner;
		else if (token->text == name && c_declared_at(token).first)
			return c_declared_at(token);
	}
	return unknown;
}

bool c_starts_type(const struct c_scope *scope, const struct token *token)
{
	if (token_is_any(token, TEXTS(TAGS, QUALIFIERS, BASIC, "typeof", "__typeof__", "__typeof")))
		return true;
	return token->kind == TOKEN_WORD && c_find_typedef(scope, token->text).first;
}

char *c_spell(const struct token *first, const struct token *end)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct token *last = NULL;
	for (const struct token *token = first; token < end; token++) {
		if (token_is(token, "{") && token_is_any(token - 1, TEXTS(TAGS)))
			return NULL;
		if (token_is(token, "{"))
			token = token->partner;
		else if (!token_is_any(token, TEXTS(QUALIFIERS))) {
			if (last && last->kind == TOKEN_WORD &&
			    (token->kind == TOKEN_WORD || token_is(token, "*")))
				g_string_append_c(text, ' ');
			g_string_append(text, token->text);
			last = token;
		}
	}
	return text->len ? g_strdup(text->str) : NULL;
}

char *c_type_name(struct c_type type)
{
	g_autofree char *base = type.first ? c_spell(type.first, type.last + 1) : NULL;
	if (!base || type.pointers == type.dimensions)
		return g_steal_pointer(&base);
	g_autofree char *stars = g_strnfill((size_t)(type.pointers - type.dimensions), '*');
	return g_strconcat(base, " ", stars, NULL);
}
