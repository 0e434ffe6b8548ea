/* gclife check */
#include "cli.h"

int command_check(char **arguments)
{
	say("%s is not in this release", arguments[0]);
	return EXIT_USAGE;
}
