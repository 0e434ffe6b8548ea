/*
 * Writes one object's contents as a line of text. It tries the language's own notation, then the
 * fields that the source declares, then plain text, and last the object's words as numbers.
 */
#ifndef GCLIFE_EXAMPLE_TEXT_H
#define GCLIFE_EXAMPLE_TEXT_H

#include "languages/language.h"
#include "walk.h"

/* `walked` gives the declared shape of each object. */
void example_text_append(struct example *example, const struct piece *piece,
                         const struct walked *walked, const struct language *language);

#endif
