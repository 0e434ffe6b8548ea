#include "wrapper_names.h"

#include <glib.h>

static bool matches(GRegex **regex, const char *pattern, const char *name)
{
	if (g_once_init_enter(regex))
		g_once_init_leave(regex,
		                  g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
	return g_regex_match(*regex, name, 0, NULL);
}

bool wrapper_is_named_so(const char *function)
{
	static GRegex *regex;
	return matches(&regex,
	               "(m|c|re|z|x)alloc|(str|wcs|mem)_?n?dup|memalign|^(\\w{0,8}_)?_*alloc(ate)?("
	               "_?(atomic|bytes|raw|mem|memory|zeroed|object|0))?$",
	               function);
}

bool wrapper_is_size_type(const char *type)
{
	static GRegex *regex;
	return matches(&regex, "size(_t)?$|^GC_word$", type);
}

bool wrapper_is_size_name(const char *parameter)
{
	static GRegex *regex;
	return matches(
	        &regex,
	        "^(n|nb|lb|sz|s|cb|amount|count|num|nmemb|nelem|cap|capacity)$|size|len|byte",
	        parameter);
}
