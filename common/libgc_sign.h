/* One of libgc's messages. It tells a copy of libgc, whose symbols may be stripped or optimised
 * away. */
#ifndef GCLIFE_LIBGC_SIGN_H
#define GCLIFE_LIBGC_SIGN_H

#define LIBGC_SIGN "GC Warning: Out of Memory! Heap size: %"

#endif
