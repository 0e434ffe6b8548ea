/*
 * Taking the records, and LTTng if it is here, through fork(). A fork takes libgc's lock, then the
 * records lock, then LTTng's own: the order in which a collection that writes events takes them.
 */
#ifndef GCLIFE_FORK_H
#define GCLIFE_FORK_H

#include <sys/types.h>

/* Once, before libgc registers its own handlers. */
void fork_prepare(void);
/* As fork(), for code at this address. */
pid_t fork_for(const void *caller);
/* Takes up a child that fork()'s handlers did not see. `wiped_on_fork.intact` tells when. */
void fork_adopt_child(void);

#endif
