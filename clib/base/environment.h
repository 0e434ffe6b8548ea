/*
 * What `gclife record` put in the environment, carried past a program that clears it.
 *
 * The hooks on exec add it again, at the end, after a marker. The runtime in the new program takes
 * all of that off before the program looks, so `env -i env` still prints nothing.
 */
#ifndef GCLIFE_ENVIRONMENT_H
#define GCLIFE_ENVIRONMENT_H

#include "runtime.h"

/* Once, before the program runs. */
void environment_start(void);
/* As secure_getenv(), and it knows what was carried too. */
const char *environment_get(const char *name);
/* What was carried, the environment and one more entry, in a copy that lasts. Call it once. */
char **environment_with(char *entry);

size_t environment_count(char *const *entries);

/* The bytes that environment_carry() needs for a new program's entries; 0 if they are fine. */
size_t environment_room_to_carry(char *const *entries);
char **environment_carry(char *const *entries, void *room);
/* False where the runtime's file is out of reach, as in a chroot. */
bool environment_can_carry(void);

#endif
