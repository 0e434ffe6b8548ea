/* gclife why */
#include "cli.h"

int command_why(char **arguments)
{
	say("%s is not in this release", arguments[0]);
	return EXIT_USAGE;
}
