/* Turns a source file into preprocessed text that compiles to the same code as the file itself. */
#ifndef GCLIFE_PREPROCESS_H
#define GCLIFE_PREPROCESS_H

#include "cc_source.h"

/* Returns the text, in UTF-8 and with gclife.h first, or null. `path` is a file to work in. */
GString *preprocess(struct compiler *compiler, const struct cc_source *source, const char *path,
                    GError **error);
/* Fails unless the text means the same as the source. This may compile both. */
bool preprocess_verify(struct compiler *compiler, const struct cc_source *source, const char *path,
                       const GString *text, GError **error);
/* Writes the text in the character set that the compiler expects of its input. */
bool preprocess_write(const struct compiler *compiler, const char *path, const GString *text,
                      GError **error);

#endif
