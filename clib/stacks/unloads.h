/*
 * Keeps what the runtime knows about addresses right while libraries are unloaded.
 *
 * The loader gives up its lock before dlclose returns, so by then another thread may already run a
 * new library at the same addresses. Therefore, while any thread is in dlclose, every allocation
 * takes the slow way, and first asks the loader whether anything has been unloaded.
 */
#ifndef GCLIFE_UNLOADS_H
#define GCLIFE_UNLOADS_H

/* Around each dlclose. They may nest, since a destructor may close another library. Hold no lock.
 */
void unloads_begin(void);
void unloads_end(void);
/* Before an allocation's addresses are looked up. Hold no lock. */
void unloads_catch_up(void);

#endif
