/*
 * What `gclife record` put in the environment, carried past a program that clears it.
 *
 * The hooks on exec add it again, at the end, after a marker. The runtime in the new program takes
 * all of that off before the program looks, so `env -i env` still prints nothing.
 *
 * For a program that cannot load the runtime they rewrite LD_PRELOAD, as common/preload.h says.
 */
#ifndef GCLIFE_ENVIRONMENT_H
#define GCLIFE_ENVIRONMENT_H

#include "preload.h"
#include "runtime.h"

/* Once, before the program runs. */
void environment_start(void);
/* As secure_getenv(), and it knows what was carried too. */
const char *environment_get(const char *name);
/* What was carried, the environment and one more entry, in a copy that lasts. Call it once. */
char **environment_with(char *entry);

size_t environment_count(char *const *entries);

/* What the program that is about to be started is like. Safe after vfork. */
void environment_inspect(struct program *program, const struct program_start *start);

/* What must be done to the entries that a new program is given. */
struct carrying {
	size_t room; /* the bytes that environment_carry() needs; 0 if the entries are fine */
	bool adds;   /* the recording's variables are missing, and are to be added */
	enum preload_form form;
};

struct carrying environment_plan(char *const *entries, const struct program *program);
char **environment_carry(char *const *entries, struct carrying plan, void *room);
/* False where the runtime's file is out of reach, as in a chroot. */
bool environment_can_carry(void);

#endif
