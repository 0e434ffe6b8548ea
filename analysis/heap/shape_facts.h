/*
 * Turns shapes into facts and back (see symbols/facts.h). Each shape is a fact of its own, with a
 * number by which other facts refer to it, so a type that many others point to is written once.
 */
#ifndef GCLIFE_SHAPE_FACTS_H
#define GCLIFE_SHAPE_FACTS_H

#include "shape_tables.h"
#include "symbols/binaries.h"

struct shape_facts *shape_facts_new(struct binary *binary);
void shape_facts_free(struct shape_facts *facts);

/* Gives the binary the answer to a question, and each shape that the answer leads to. */
void shape_facts_tell(struct shape_facts *facts, const char *question, struct typed answer);
/* Decodes such an answer. The shape belongs to `facts`, and is null if the fact is missing. */
struct typed shape_facts_decode(struct shape_facts *facts, struct fact answer);

#endif
