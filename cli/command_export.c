/* gclife export */
#include "cli.h"

int command_export(char **arguments)
{
	say("%s is not in this release", arguments[0]);
	return EXIT_USAGE;
}
