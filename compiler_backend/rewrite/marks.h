/* Makes the source marks of one compiled file. common/source_mark.h explains them. */
#ifndef GCLIFE_MARKS_H
#define GCLIFE_MARKS_H

#include "parse/cc_command.h"
#include "parse/lexer.h"

#include <stdint.h>

/* `source` is the file that the command compiles. The command must outlast the marks. */
struct marks *marks_new(const struct cc_command *command, const char *source);
void marks_free(struct marks *marks);

/* The checksum of a file as a line marker names it, or of the compiled file if `file` is null. */
uint32_t marks_checksum(struct marks *marks, const char *file);
/*
 * The mark of the definition that consists of the tokens from `first` to `last`. `line` is 0 unless
 * the definition is local to a function. The text lasts as long as the marks.
 */
const char *marks_definition(struct marks *marks, const struct token *first,
                             const struct token *last, unsigned line);

#endif
