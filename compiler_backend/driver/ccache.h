/* Keeps ccache from taking one compiler's objects for another's. misc/ccache.h says how. */
#ifndef GCLIFE_CCACHE_H
#define GCLIFE_CCACHE_H

#include "parse/cc_command.h"

/* Adds options if the command is ccache's own run of the preprocessor. */
void ccache_add_options(const struct cc_command *command, char *const *program,
                        GStrvBuilder *arguments);

#endif
