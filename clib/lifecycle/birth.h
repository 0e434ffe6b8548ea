/* Recording the objects that a request has made, where the hooks' short ways do not apply. */
#ifndef GCLIFE_BIRTH_H
#define GCLIFE_BIRTH_H

#include "request.h"

void birth_record(const struct request *request, void *object, size_t size);
/* The same for each object of a list, from which the program will take them unseen. */
void birth_record_batch(const struct request *request, void *batch, size_t size);

#endif
