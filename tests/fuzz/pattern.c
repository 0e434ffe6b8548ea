/* Patterns: parsed, matched against functions, and their conditions evaluated. */
#include "fuzz.h"

#include "pattern.h"
#include "pattern_words.h"
#include "values.h"

static const struct gclife_function functions[] = {
        {"m", "f", "", "m.c", 1, 0, NULL},
        {"m", "fib", "n", "m.c", 2, 1, NULL},
        {"", "Box[int].[]", "n,f", "", 3, 2, NULL},
        {"a:b", "f", "a,b,c,d,e,f,g,h,n", "", 4, 9, NULL},
        {"", "", "", "", 0, -1, functions},
};

static void evaluate(const struct pattern *pattern, const struct gclife_function *function,
                     struct input input)
{
	struct gclife_value values[PATTERN_ARGUMENTS];
	const uint32_t places = pattern_places(pattern, function);
	for (unsigned i = 0; i < pattern->term_count; i++)
		g_assert((int)(places >> 4 * i & 15) < MIN(function->arity, PATTERN_ARGUMENTS));
	for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
		values[i].is = (enum gclife_is)take_below(&input, GCLIFE_IS_POINTER + 1);
		values[i].as.natural = take_bytes(&input, 8);
	}
	g_assert(pattern_holds(pattern, places, values) || pattern->term_count);
	g_assert(*values_format(values, G_N_ELEMENTS(values)).text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct input input = {data, data + size};
	g_autoptr(GString) text = take_text(&(struct input){data, data + size}, pattern_words,
	                                    G_N_ELEMENTS(pattern_words));
	g_autofree char *exact = g_strdup(text->str); /* so that reading past its end is seen */
	struct pattern pattern;
	if (pattern_parse(&pattern, exact))
		return 0;
	g_assert(strlen(pattern.module) < sizeof pattern.module &&
	         strlen(pattern.function) < sizeof pattern.function);
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
		if (pattern_matches(&pattern, &functions[i]))
			evaluate(&pattern, &functions[i], input);
	return 0;
}
