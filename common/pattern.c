#include "pattern.h"

#include <fnmatch.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define DIGITS "0123456789"

enum { LESS = 1, EQUAL = 2, GREATER = 4, PLACE_BITS = 4, MAX_ARITY_DIGITS = 4 };

const char *const kind_names[] = {"count", "time", "trace", "meta", "debug", NULL};

static void skip_spaces(const char **text)
{
	*text += strspn(*text, SPACES);
}

/*
 * Consumes `wanted` if the text begins with it. A word must not be just the start of a longer one.
 */
static bool take(const char **text, const char *wanted)
{
	const size_t length = strlen(wanted);
	const bool is_word = *wanted >= 'a' && *wanted <= 'z';
	if (strncmp(*text, wanted, length) != 0 ||
	    (is_word && !strchr(SPACES ",", (*text)[length])))
		return false;
	*text += length;
	skip_spaces(text);
	return true;
}

/* Copies a name for fnmatch(). Only * and ? are wildcards, because [] is a name in Nim and Nit. */
static bool read_wildcards(const char **text, char *out)
{
	const char *start = out;
	for (; !strchr(SPACES ":/", **text); *out++ = *(*text)++) {
		if (**text == '[')
			*out++ = '\\';
		if (**text != '\\')
			continue;
		*out++ = *(*text)++;
		if (!**text)
			return false;
	}
	if (out == start)
		*out++ = '*';
	*out = 0;
	return true;
}

static const char *read_arity(struct pattern *pattern, const char **text)
{
	const size_t digits = strspn(*text, DIGITS);
	const size_t length = **text == '*' ? 1 : digits;
	if (!length || digits > MAX_ARITY_DIGITS || !strchr(SPACES, (*text)[length]))
		return "after the / comes a number of arguments, or *; a / in a name is written "
		       "\\/";
	pattern->arity = digits ? (int)strtol(*text, NULL, 10) : -1;
	*text += length;
	return NULL;
}

static const char *read_functions(struct pattern *pattern, const char **text)
{
	bool whole = read_wildcards(text, pattern->function);
	if (whole && **text == ':') {
		memcpy(pattern->module, pattern->function, sizeof pattern->module);
		++*text;
		whole = read_wildcards(text, pattern->function);
	}
	if (!whole)
		return "it ends in a backslash";
	if (**text == ':')
		return "it has two colons; a : in a name is written \\:";
	if (**text != '/')
		return NULL;
	++*text;
	return read_arity(pattern, text);
}

static bool read_name(const char **text, char name[PATTERN_NAME_MAX + 1])
{
	const size_t length = strcspn(*text, SPACES "=!<>");
	if (!length || length > PATTERN_NAME_MAX)
		return false;
	*(char *)mempcpy(name, *text, length) = 0;
	*text += length;
	skip_spaces(text);
	return true;
}

static bool read_number(const char **text, long double *number)
{
	static const char *const zeros[] = {"nil", "null", "NULL", "false"};
	*number = take(text, "true");
	if (*number > 0)
		return true;
	for (size_t i = 0; i < sizeof zeros / sizeof *zeros; i++)
		if (take(text, zeros[i]))
			return true;
	char *end = NULL;
	/* glibc allocates nothing for the C locale. */
	*number = strtold_l(*text, &end, newlocale(LC_ALL_MASK, "C", NULL));
	if (end == *text || isnan(*number) || !strchr(SPACES "&|", *end))
		return false;
	*text = end;
	skip_spaces(text);
	return true;
}

static bool read_term(struct term *term, const char **text)
{
	static const struct {
		const char *sign;
		unsigned accepts;
	} signs[] = {{"==", EQUAL},        {"!=", LESS | GREATER},
	             {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL},
	             {"<", LESS},          {">", GREATER}};
	if (!read_name(text, term->parameter))
		return false;
	for (size_t i = 0; i < sizeof signs / sizeof *signs && !term->accepts; i++)
		if (take(text, signs[i].sign))
			term->accepts = signs[i].accepts;
	return term->accepts && read_number(text, &term->number);
}

static const char *read_condition(struct pattern *pattern, const char **text)
{
	for (bool follows_or = false;;) {
		if (pattern->term_count == PATTERN_TERMS)
			return "a condition has at most 8 comparisons";
		struct term *term = &pattern->terms[pattern->term_count++];
		term->follows_or = follows_or;
		if (!read_term(term, text))
			return "a condition compares an argument with a number, as in 'n > 3' or "
			       "'arg1 != 0'";
		follows_or = take(text, "or") || take(text, "||");
		if (!follows_or && !take(text, "and") && !take(text, "&&"))
			return NULL;
	}
}

static const char *read_extras(struct pattern *pattern, const char **text)
{
	do {
		if (take(text, "arguments"))
			pattern->extras |= WITH_ARGUMENTS;
		else if (take(text, "return"))
			pattern->extras |= WITH_RETURN;
		else if (take(text, "caller"))
			pattern->extras |= WITH_CALLER;
		else
			return "after 'with' come arguments, return or caller, with commas between";
	} while (take(text, ","));
	return NULL;
}

static const char *read_clause(struct pattern *pattern, const char **text)
{
	if (!pattern->term_count && take(text, "if"))
		return read_condition(pattern, text);
	if (take(text, "with"))
		return read_extras(pattern, text);
	if (!*pattern->tracer && take(text, "to"))
		return read_name(text, pattern->tracer) ? NULL : "after 'to' comes a tracer's name";
	return "after module:function/arity come only 'if CONDITION', 'with WHAT' and 'to TRACER'";
}

const char *pattern_parse(struct pattern *pattern, const char *text)
{
	*pattern = (struct pattern){.module = "*", .arity = -1};
	if (strnlen(text, PATTERN_MAX + 1) > PATTERN_MAX)
		return "it is longer than 1000 bytes";
	skip_spaces(&text);
	if (!*text)
		return "it is empty; '*' matches every function";
	const char *error = read_functions(pattern, &text);
	for (skip_spaces(&text); !error && *text;)
		error = read_clause(pattern, &text);
	return error;
}

/* Returns the parameter's index, or -1. A declared name takes precedence over the form argN. */
static int place_of(const char *name, const struct gclife_function *function)
{
	const char *next = function->parameters;
	for (int place = 0; *next && place < PATTERN_ARGUMENTS; place++) {
		const size_t length = strcspn(next, ",");
		if (length == strlen(name) && memcmp(next, name, length) == 0)
			return place;
		next += length + (next[length] == ',');
	}
	if (strncmp(name, "arg", 3) != 0 || strlen(name) != 4)
		return -1;
	const int place = name[3] - '1';
	return place < function->arity && place < PATTERN_ARGUMENTS ? place : -1;
}

/* A method also matches by its name alone, without its class. */
static bool name_matches(const char *wildcards, const char *name)
{
	const char *dot = strrchr(name, '.');
	return fnmatch(wildcards, name, 0) == 0 || (dot && dot > name && dot[1] && dot[-1] != '.' &&
	                                            fnmatch(wildcards, dot + 1, 0) == 0);
}

bool pattern_matches(const struct pattern *pattern, const struct gclife_function *function)
{
	if ((pattern->arity >= 0 && pattern->arity != function->arity) ||
	    !name_matches(pattern->function, function->name) ||
	    fnmatch(pattern->module, function->module, 0) != 0)
		return false;
	for (unsigned i = 0; i < pattern->term_count; i++)
		if (place_of(pattern->terms[i].parameter, function) < 0)
			return false;
	return true;
}

uint32_t pattern_places(const struct pattern *pattern, const struct gclife_function *function)
{
	uint32_t places = 0;
	for (unsigned i = 0; i < pattern->term_count; i++)
		places |= (uint32_t)place_of(pattern->terms[i].parameter, function)
		          << PLACE_BITS * i;
	return places;
}

static bool term_holds(const struct term *term, const struct gclife_value *value)
{
	if (value->is == GCLIFE_IS_OPAQUE)
		return false;
	if (value->is == GCLIFE_IS_REAL && isnan(value->as.real))
		return term->accepts == (LESS | GREATER);
	long double left = value->as.natural, right = term->number;
	if (value->is == GCLIFE_IS_SIGNED)
		left = value->as.integer;
	if (value->is == GCLIFE_IS_REAL) {
		left = value->as.real;
		right = (double)right;
	}
	return term->accepts & (left < right ? LESS : left > right ? GREATER : EQUAL);
}

bool pattern_holds(const struct pattern *pattern, uint32_t places,
                   const struct gclife_value *arguments)
{
	bool holds = true;
	for (unsigned i = 0; i < pattern->term_count; i++, places >>= PLACE_BITS) {
		const struct term *term = &pattern->terms[i];
		if (term->follows_or && holds)
			return true;
		holds = (holds || term->follows_or) &&
		        term_holds(term, &arguments[places % PATTERN_ARGUMENTS]);
	}
	return holds;
}
