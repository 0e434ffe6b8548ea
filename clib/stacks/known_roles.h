/* Asks the recorder whose code a return address lies in, and remembers the answers. */
#ifndef GCLIFE_KNOWN_ROLES_H
#define GCLIFE_KNOWN_ROLES_H

#include "base/runtime.h"
#include "format/question.h"

/*
 * Asks the recorder when it first sees an address, and waits a few milliseconds at most. The result
 * is ROLE_UNKNOWN until the answer has come, which may be never. Without a recorder, all code
 * counts as the user's own. Call it with no lock held.
 */
enum role known_role_of(uintptr_t address);
/* This function needs the records lock. */
void known_roles_forget_all(void);

#endif
