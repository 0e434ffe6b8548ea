/*
 * Counts the blocks that libgc has given up because false pointers lead into them.
 *
 * libgc turns such a block into a pointer-free object that fills the block, and hands it to nobody.
 * The false pointer then keeps that object alive. So these are the marked objects of that shape
 * which the ledger lacks. A black-listed block that libgc still has on a free list is not counted.
 */
#ifndef GCLIFE_BLACK_LISTED_H
#define GCLIFE_BLACK_LISTED_H

#include <stdint.h>

/*
 * Returns 0 if there are only a few such blocks, or if the ledger does not have all the program's
 * objects. `atomic_bytes` is the size of the pointer-free survivors. Call it when the marks are
 * final and the logs are drained, with libgc's lock and the records lock.
 */
uint64_t black_listed_bytes(uint64_t atomic_bytes);

#endif
