/*
 * A process that `gclife attach` or `gclife top` records has no ring. It asks its questions (see
 * format/question.h) in a small file that they create for it.
 */
#ifndef GCLIFE_ATTACHED_QUESTION_H
#define GCLIFE_ATTACHED_QUESTION_H

#include "format/question.h"

/* Looks for the file anew, as each recording begins. It needs the records lock. */
void attached_question_connect(void);
/* Returns null if there was no such file. */
struct question *attached_question(void);

#endif
