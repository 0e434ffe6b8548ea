/* Decides which compiler commands are traced. The others run unchanged. */
#ifndef GCLIFE_TRACEABLE_H
#define GCLIFE_TRACEABLE_H

#include "parse/cc_command.h"

bool traceable_makes_code(const struct cc_command *command);
/* Fails if the command cannot be run twice, or might be misread. */
bool traceable_is_sure(const struct cc_command *command, const char *scratch, GError **error);

#endif
