/* The thread that tells the processes whose code a return address lies in; see trace/question.h. */
#ifndef GCLIFE_ANSWERS_H
#define GCLIFE_ANSWERS_H

#include "ring_file.h"

/* It is never stopped, since it may be reading a large file when the recording ends. */
void answers_start(const struct ring_file *file);

#endif
