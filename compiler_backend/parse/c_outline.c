#include "c_outline.h"

enum { MAX_NESTING = 32 };

#define NUMBERS                                                                                    \
	"char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool",          \
	        "_Complex", "__int128", "__signed__"
#define IGNORED                                                                                    \
	"const", "volatile", "restrict", "__restrict", "__restrict__", "__const", "__volatile__",  \
	        "static", "__thread", "_Thread_local", "__extension__"
#define ANNOTATIONS "__attribute__", "__attribute", "__asm__", "__asm", "asm", "_Alignas"

struct parser {
	struct outline *outline;
	const struct token *at;
	int depth;
};

struct specifiers {
	struct outline_type *type;
	bool is_typedef, is_extern, is_atomic;
};

static void type_free(void *data)
{
	struct outline_type *type = data;
	g_clear_pointer(&type->members, g_array_unref);
	g_free(type);
}

static struct outline_type *type_new(struct outline *outline, enum form form,
                                     struct outline_type *inner)
{
	struct outline_type *type = g_new(struct outline_type, 1);
	*type = (struct outline_type){.form = form, .inner = inner};
	g_ptr_array_add(outline->pool, type);
	return type;
}

static struct outline_type *type_named(struct outline *outline, const char *name, enum form form)
{
	struct outline_type *type = g_hash_table_lookup(outline->types, name);
	if (type)
		return type;
	type = type_new(outline, form, NULL);
	type->name = g_string_chunk_insert(outline->texts, name);
	type->tag = form == FORM_RECORD ? type->name : NULL;
	g_hash_table_insert(outline->types, (void *)type->name, type);
	return type;
}

static const struct token *after(const struct token *token)
{
	return (token->partner > token ? token->partner : token) + 1;
}

/*
 * Finds the next of `texts` at this level of brackets, or else the bracket that closes the level.
 */
static const struct token *next_of(const struct token *token, const char *const *texts)
{
	while (token->kind && !token_is_any(token, texts) &&
	       !(token->partner && token->partner < token))
		token = after(token);
	return token;
}

static void skip_decoration(struct parser *parser)
{
	for (;;)
		if (token_is_any(parser->at, TEXTS(ANNOTATIONS)) && token_is(parser->at + 1, "("))
			parser->at = after(parser->at + 1);
		else if (token_is_any(parser->at, TEXTS(IGNORED)))
			parser->at++;
		else
			return;
}

static void read_declaration(struct parser *parser, GArray *into);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static void read_members(struct parser *outer, struct outline_type *record)
{
	struct parser parser = {outer->outline, outer->at + 1, outer->depth + 1};
	GArray *members = g_array_new(FALSE, FALSE, sizeof(struct declared));
	for (; parser.at < outer->at->partner; parser.at = next_of(parser.at, TEXTS(";")) + 1)
		read_declaration(&parser, members);
	record->members = members;
	record->body = outer->at;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static struct outline_type *read_tagged(struct parser *parser)
{
	const struct token *keyword = parser->at++;
	const enum form form = token_is(keyword, "enum") ? FORM_NUMBER : FORM_RECORD;
	skip_decoration(parser);
	g_autofree char *tag = parser->at->kind == TOKEN_WORD
	                               ? g_strconcat(keyword->text, " ", parser->at++->text, NULL)
	                               : NULL;
	struct outline_type *type = tag ? type_named(parser->outline, tag, form)
	                                : type_new(parser->outline, form, NULL);
	if (!token_is(parser->at, "{"))
		return type;
	type->number_form = form == FORM_NUMBER ? NUMBER_SIGNED : NUMBER_UNKNOWN;
	if (form == FORM_RECORD && !type->members && parser->depth < MAX_NESTING)
		read_members(parser, type);
	parser->at = after(parser->at);
	return type;
}

/* In text that is not preprocessed, a macro such as N_LIB_PRIVATE looks like a type too. */
static bool names_type(const struct token *word, const struct outline_type *so_far)
{
	return !so_far ||
	       (so_far->form == FORM_FOREIGN &&
	        (token_is(word + 1, "*") ||
	         (word[1].kind == TOKEN_WORD && !token_is_any(word + 1, TEXTS(ANNOTATIONS)))));
}

static enum number_form form_of_spelling(const char *words)
{
	return strstr(words, "_Complex")                             ? NUMBER_UNKNOWN
	       : strstr(words, "float") || strstr(words, "double")   ? NUMBER_FLOATING
	       : strstr(words, "unsigned") || strstr(words, "_Bool") ? NUMBER_UNSIGNED
	                                                             : NUMBER_SIGNED;
}

/* Each spelling of a number, such as `long unsigned int`, is a type of its own. */
static struct outline_type *add_number_word(struct outline *outline,
                                            const struct outline_type *so_far,
                                            const struct token *word)
{
	g_autofree char *words = so_far && so_far->number_words
	                                 ? g_strconcat(so_far->number_words, " ", word->text, NULL)
	                                 : g_strdup(word->text);
	struct outline_type *type = type_named(outline, words, FORM_NUMBER);
	type->number_words = g_string_chunk_insert_const(outline->texts, words);
	type->number_form = form_of_spelling(words);
	return type;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static bool read_specifier(struct parser *parser, struct specifiers *read)
{
	const struct token *word = parser->at;
	if (token_is_any(word, TEXTS("struct", "union", "enum"))) {
		read->type = read_tagged(parser);
		return true;
	}
	if (token_is_any(word, TEXTS("typeof", "__typeof", "__typeof__", "_Atomic")) &&
	    token_is(word + 1, "(")) {
		read->type = type_new(parser->outline, FORM_FOREIGN, NULL);
		parser->at = word[1].partner;
	} else if (token_is_any(word, TEXTS("typedef", "extern", "_Atomic"))) {
		read->is_typedef |= token_is(word, "typedef");
		read->is_extern |= token_is(word, "extern");
		read->is_atomic |= token_is(word, "_Atomic");
	} else if (word->kind == TOKEN_WORD && token_is_any(word, TEXTS(NUMBERS))) {
		read->type = add_number_word(parser->outline, read->type, word);
	} else if (word->kind == TOKEN_WORD && names_type(word, read->type)) {
		read->type = type_named(parser->outline, word->text, FORM_FOREIGN);
	} else {
		return false;
	}
	parser->at++;
	return true;
}

/* Applies the brackets after a declarator's name. The last pair gives the innermost type. */
static struct outline_type *read_suffixes(struct parser *parser, struct outline_type *type)
{
	const struct token *first = parser->at;
	while (token_is_any(parser->at, TEXTS("[", "(")))
		parser->at = after(parser->at);
	for (const struct token *last = parser->at - 1; last > first; last = last->partner - 1) {
		type = type_new(parser->outline, token_is(last, "]") ? FORM_ARRAY : FORM_OPAQUE,
		                type);
		type->is_open = last->partner + 1 == last;
	}
	return type;
}

/* The result has no name if the declarator cannot be parsed. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static struct declared read_declarator(struct parser *parser, struct outline_type *type)
{
	for (skip_decoration(parser); token_is_any(parser->at, TEXTS("*", "_Atomic"));
	     skip_decoration(parser))
		if (token_is(parser->at++, "*"))
			type = type_new(parser->outline, FORM_POINTER, type);
	const struct token *core = parser->at;
	if ((core->kind != TOKEN_WORD && !token_is(core, "(")) || parser->depth >= MAX_NESTING)
		return (struct declared){0};
	parser->at = after(core);
	type = read_suffixes(parser, type);
	skip_decoration(parser);
	if (core->kind == TOKEN_WORD)
		return (struct declared){.name = core, .type = type};
	struct parser inner = {parser->outline, core + 1, parser->depth + 1};
	const struct declared declared = read_declarator(&inner, type);
	return inner.at == core->partner ? declared : (struct declared){0};
}

static void define_type(struct outline *outline, struct declared declared)
{
	if (!declared.type->name && declared.type->form == FORM_RECORD)
		declared.type->name = declared.name->text;
	g_hash_table_insert(outline->types, (void *)declared.name->text, declared.type);
}

/* Bit-fields are left out: they have no offset, and hold no address. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_NESTING */
static void read_declaration(struct parser *parser, GArray *into)
{
	struct specifiers read = {0};
	do
		skip_decoration(parser);
	while (read_specifier(parser, &read));
	if (!read.type)
		return;
	if (read.is_atomic && read.type->form == FORM_RECORD)
		read.type = type_new(parser->outline, FORM_OPAQUE, NULL);
	if (parser->depth && token_is(parser->at, ";") && read.type->members && !read.type->name)
		g_array_append_vals(into, read.type->members->data, read.type->members->len);
	for (;; parser->at++) {
		struct declared declared = read_declarator(parser, read.type);
		declared.is_extern = read.is_extern;
		declared.is_initialised = token_is(parser->at, "=");
		if (!token_is_any(parser->at, TEXTS(",", ";", "=")))
			declared.name = NULL;
		if (declared.name && read.is_typedef)
			define_type(parser->outline, declared);
		else if (declared.name)
			g_array_append_val(into, declared);
		parser->at = next_of(parser->at, TEXTS(",", ";"));
		if (!token_is(parser->at, ","))
			return;
	}
}

struct outline outline_read(const struct tokens *tokens, const GArray *functions)
{
	struct outline outline = {g_ptr_array_new_with_free_func(type_free),
	                          g_hash_table_new(g_str_hash, g_str_equal),
	                          g_array_new(FALSE, FALSE, sizeof(struct declared)),
	                          g_string_chunk_new(4096)};
	for (const char *const *name = TEXTS(NUMBERS); *name; name++)
		type_named(&outline, *name, FORM_NUMBER)->number_form = form_of_spelling(*name);
	type_named(&outline, "void", FORM_OPAQUE);
	unsigned passed = 0;
	for (const struct token *at = tokens_first(tokens); at->kind;) {
		const struct function *function =
		        passed < functions->len ? &g_array_index(functions, struct function, passed)
		                                : NULL;
		const struct token *end = at;
		while (end->kind && !token_is(end, ";") && !(function && end == function->body))
			end = after(end);
		if (function && function->name < end) {
			end = function->body->partner;
			passed++;
		} else {
			read_declaration(&(struct parser){&outline, at, 0}, outline.variables);
		}
		at = end->kind ? end + 1 : end;
	}
	return outline;
}

void outline_clear(struct outline *outline)
{
	g_ptr_array_unref(outline->pool);
	g_hash_table_unref(outline->types);
	g_array_unref(outline->variables);
	g_string_chunk_free(outline->texts);
}

struct outline_type *outline_type_spelt(struct outline *outline, const char *spelling)
{
	const char *stars = spelling + strcspn(spelling, "*");
	g_autofree char *name = g_strchomp(g_strndup(spelling, (size_t)(stars - spelling)));
	const char *last_word = strrchr(name, ' ');
	struct outline_type *type = g_hash_table_lookup(
	        outline->types,
	        last_word && g_strv_contains(TEXTS(NUMBERS), last_word + 1) ? last_word + 1 : name);
	for (; type && *stars == '*'; stars++)
		type = type_new(outline, FORM_POINTER, type);
	return *stars ? NULL : type;
}
