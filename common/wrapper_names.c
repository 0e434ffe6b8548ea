#include "wrapper_names.h"

#include "lazy_regex.h"

bool wrapper_is_named_so(const char *function)
{
	static struct lazy_regex regex =
	        LAZY_REGEX("(?i)(m|c|re|z|x)alloc|(str|wcs|mem)_?n?dup|memalign"
	                   "|^(\\w{0,8}_)?_*alloc(ate)?"
	                   "(_?(atomic|bytes|raw|mem|memory|zeroed|object|0))?$");
	return lazy_regex_match(&regex, function, NULL);
}

bool wrapper_is_size_type(const char *type)
{
	static struct lazy_regex regex = LAZY_REGEX("(?i)size(_t)?$|^GC_word$");
	return lazy_regex_match(&regex, type, NULL);
}

bool wrapper_is_size_name(const char *parameter)
{
	static struct lazy_regex regex =
	        LAZY_REGEX("(?i)^(n|nb|lb|sz|s|cb|amount|count|num|nmemb|nelem|cap|capacity)$"
	                   "|size|len|byte");
	return lazy_regex_match(&regex, parameter, NULL);
}
