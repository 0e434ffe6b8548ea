#include "languages.h"

static site_typer *const typers[] = {crystal_type, cxx_type};

char *languages_type(struct symbols *symbols, const struct site *site, const GArray *locations)
{
	char *type = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(typers) && !type; i++)
		type = typers[i](symbols, site, locations);
	return type;
}
