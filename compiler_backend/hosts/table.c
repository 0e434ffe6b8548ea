/* The list of the hosts. */
#include "host.h"

extern const struct host host_crystal, host_nim, host_nimble, host_nit, host_shards, host_stalin,
        host_v;

const struct host *const hosts[] = {&host_c,      &host_cxx, &host_crystal, &host_shards, &host_nim,
                                    &host_nimble, &host_nit, &host_stalin,  &host_v,      NULL};

const struct host *host_for_command(const char *command)
{
	const struct host *const *host = hosts;
	while (*host && g_strcmp0((*host)->command, command) != 0)
		host++;
	return *host;
}

char *host_unmangle(const char *language, const char *symbol)
{
	char *name = NULL;
	for (const struct host *const *host = hosts; *host && !name; host++)
		if ((*host)->unmangle && (!*language || strcmp((*host)->language, language) == 0))
			name = (*host)->unmangle(symbol);
	return name;
}
