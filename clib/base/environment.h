/*
 * Carries the variables that `gclife record` has set to each new program, even if the program that
 * starts it has cleared its environment.
 *
 * The exec hooks append the missing variables after a marker entry. The runtime in the new program
 * removes the marker and those variables before the program can see them, so `env -i env` still
 * prints nothing.
 *
 * If the new program cannot load the runtime, the hooks rewrite LD_PRELOAD as common/preload.h
 * describes.
 */
#ifndef GCLIFE_ENVIRONMENT_H
#define GCLIFE_ENVIRONMENT_H

#include "preload.h"
#include "runtime.h"

/* Hides the carried variables and saves those that descendants need. Call it once, at startup. */
void environment_start(void);
/* Works like secure_getenv(), but also finds the carried variables. */
const char *environment_get(const char *name);
/*
 * Returns a new array of the carried variables, the current environment and `entry`. The array is
 * never freed, so call this function only once.
 */
char **environment_with(char *entry);

size_t environment_count(char *const *entries);

/* Finds out what kind of program is about to be started. Safe after vfork. */
void environment_inspect(struct program *program, const struct program_start *start);

/* The changes that the environment of a new program needs. */
struct carrying {
	size_t room; /* the bytes that environment_carry() needs; 0 if nothing changes */
	bool adds;   /* the recording's variables are missing and must be added */
	enum preload_form form;
};

struct carrying environment_plan(char *const *entries, const struct program *program);
/* Builds the new environment in `room`, which has `plan.room` bytes, and returns it. */
char **environment_carry(char *const *entries, struct carrying plan, void *room);
/* Returns false if the runtime's library file cannot be read, as may happen in a chroot. */
bool environment_can_carry(void);

#endif
