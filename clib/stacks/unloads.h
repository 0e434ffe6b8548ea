/*
 * Keeps the runtime's caches of code addresses correct while libraries are unloaded.
 *
 * The loader releases its lock before dlclose returns, so by then another thread may already be
 * running a new library at the same addresses. Therefore, while any thread is in dlclose, every
 * allocation bypasses the caches, and first asks the loader whether anything has been unloaded.
 */
#ifndef GCLIFE_UNLOADS_H
#define GCLIFE_UNLOADS_H

/*
 * Call these two around each dlclose, with no lock held. The pairs may nest, since a destructor may
 * close another library.
 */
void unloads_begin(void);
void unloads_end(void);
/* Call this before an allocation's addresses are looked up, with no lock held. */
void unloads_catch_up(void);

#endif
