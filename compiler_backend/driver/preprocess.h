/* A C file as preprocessed text that compiles to the same code as the file itself. */
#ifndef GCLIFE_PREPROCESS_H
#define GCLIFE_PREPROCESS_H

#include "cc_source.h"

/* The text, in UTF-8 and with gclife.h first, or null. It uses the file at `path`. */
GString *preprocess(struct compiler *compiler, const struct cc_source *source, const char *path,
                    GError **error);
/* Fails unless that text means what the source does. This may compile both. */
bool preprocess_verify(struct compiler *compiler, const struct cc_source *source, const char *path,
                       const GString *text, GError **error);
/* Writes such a text as the compiler expects its sources. */
bool preprocess_write(const struct compiler *compiler, const char *path, const GString *text,
                      GError **error);

#endif
