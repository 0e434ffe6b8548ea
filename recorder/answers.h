/*
 * A traced process cannot read debug information, so it asks the recorder whose code a return
 * address lies in. A thread of the recorder answers; format/question.h has the protocol.
 */
#ifndef GCLIFE_ANSWERS_H
#define GCLIFE_ANSWERS_H

#include "ring_file.h"

/* Starts the thread. It is never stopped, since it may be reading a large file at the end. */
void answers_start(const struct ring_file *file);

#endif
