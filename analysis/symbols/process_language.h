/* Finds the language of a recorded program, from its file and from what the trace shows. */
#ifndef GCLIFE_PROCESS_LANGUAGE_H
#define GCLIFE_PROCESS_LANGUAGE_H

#include "model/model.h"

/* None of these returns null. */
struct language *language_of_program(struct model *model, const struct module *module);
struct language *language_of_process(const struct process *process);
struct language *language_of_site(const struct site *site);

#endif
