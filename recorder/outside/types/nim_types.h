/*
 * Nim's types, as its generated C has them. The name of each structure ends in a hash of the type,
 * and so does the symbol of the type's run-time information, which begins with NTI.
 */
#ifndef GCLIFE_NIM_TYPES_H
#define GCLIFE_NIM_TYPES_H

#include "heap/shapes.h"

struct nim_types *nim_types_new(void);
void nim_types_free(struct nim_types *types);

/* Returns false if the record is not one of Nim's. The record must outlast `types`. */
bool nim_types_add_record(struct nim_types *types, struct shape *record);
void nim_types_add_symbol(struct nim_types *types, const char *symbol);
/* Returns the object type that a symbol describes, or null. */
struct shape *nim_types_record(const struct nim_types *types, const char *symbol);
/*
 * Returns a new string with as much of Nim's name as the C has, or null. The arguments of a generic
 * object are lost in C.
 */
char *nim_types_name(const struct nim_types *types, struct shape *shape);

/* Whether a name from a --trace build is only the place of a type that has no name. */
bool nim_name_is_place(const char *name);
/* Whether a record is that of a string or a seq. */
bool nim_is_sequence(const struct shape *record);
/*
 * Returns the bytes that were requested for a string or a seq, from its first two words. Returns 0
 * if those words are not a length and a capacity.
 */
uint64_t nim_sequence_bytes(const uintptr_t *words, uint64_t stride);

#endif
