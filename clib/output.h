/* Turns what happened into the kinds of event that the session wants. Needs the records lock. */
#ifndef GCLIFE_OUTPUT_H
#define GCLIFE_OUTPUT_H

#include "provider.h"

/* Null when LTTng could not be loaded. */
extern HIDDEN struct provider *provider;

/* 0 while the output is closed, and another number after each opening. Needs no lock. */
extern HIDDEN _Atomic uint32_t output_epoch;

/* Begins a process in the trace. False if the sessions' filters want none of this process. */
bool output_open(unsigned kinds, uint32_t flags, const char *deaths);
/* Writes nothing more until the next open. */
void output_abandon(void);
/* Writes what is pending, and the totals. The output stays open. */
void output_end(uint32_t flags, uint64_t lost);
/*
 * For a child that cannot be followed: a process without an end, which marks the trace incomplete.
 * It takes no lock, since none can be trusted there.
 */
void output_stray_process(void);
bool output_is_open(void);
/* The kinds of event for objects. An output that is open for calls alone has none. */
unsigned output_kinds(void);
/* Whether `gclife record` wants the objects counted, with or without LTTng. Needs no lock. */
bool output_is_metered(void);
void output_flush(void);

void output_module(const struct module *module);
void output_site(const struct site *site);
void output_collection(struct collection *collection);
void output_births(const struct birth *births, size_t count, uint64_t first_id,
                   const struct maker *maker);
void output_died(uint64_t first_id, size_t count, const detail_t *details);
void output_freed(uint64_t id, const detail_t *detail);
void output_resized(uint64_t id, detail_t *detail, size_t size);

#endif
