/* Whose code each return address lies in, as the recorder has said. */
#ifndef GCLIFE_KNOWN_ROLES_H
#define GCLIFE_KNOWN_ROLES_H

#include "base/runtime.h"
#include "format/question.h"

/*
 * It asks at first sight, and waits a few milliseconds at most: until the answer has come, it gives
 * ROLE_UNKNOWN, even if it never comes. Without a recorder all code is the user's own. Hold no
 * lock.
 */
enum role known_role_of(uintptr_t address);
/* Needs the records lock. */
void known_roles_forget_all(void);

#endif
