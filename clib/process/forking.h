/*
 * Taking LTTng and the records through fork(). A fork takes libgc's lock, then the records lock,
 * then LTTng's own: the order in which a collection that writes events takes them.
 */
#ifndef GCLIFE_FORKING_H
#define GCLIFE_FORKING_H

/* Once, before libgc registers its own handlers. */
void forking_prepare(void);

#endif
