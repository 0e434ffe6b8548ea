#include "values.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_MAX = 28 };

/* Uses 15 digits if they read back exactly, or else 17. The program's locale is ignored. */
static void format_real(char *out, double real)
{
	const locale_t before = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
	(void)snprintf(out, VALUE_MAX, "%.15g", real);
	if (strtod(out, NULL) < real || strtod(out, NULL) > real)
		(void)snprintf(out, VALUE_MAX, "%.17g", real);
	uselocale(before);
}

static void format(char *out, const struct gclife_value *value)
{
	switch (value->is) {
	case GCLIFE_IS_SIGNED:
		(void)snprintf(out, VALUE_MAX, "%" PRId64, value->as.integer);
		break;
	case GCLIFE_IS_UNSIGNED:
		(void)snprintf(out, VALUE_MAX, "%" PRIu64, value->as.natural);
		break;
	case GCLIFE_IS_REAL:
		format_real(out, value->as.real);
		break;
	case GCLIFE_IS_POINTER:
		(void)snprintf(out, VALUE_MAX, "0x%" PRIx64, value->as.natural);
		break;
	default:
		(void)stpcpy(out, "_");
	}
}

struct values_text values_format(const struct gclife_value *values, size_t count)
{
	struct values_text result = {""};
	char *out = result.text;
	for (size_t i = 0; i < count; i++) {
		out = stpcpy(out, i ? ", " : "");
		format(out, &values[i]);
		out += strlen(out);
	}
	return result;
}
