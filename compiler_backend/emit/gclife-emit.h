/*
 * libgclife-emit: adds --trace to a code generator that emits C on libgc. See libgclife-emit(3).
 *
 * Use one emitter for each C file. Write the prologue first, then your code with its allocations
 * wrapped, then the epilogue. Every text and array that an emitter returns belongs to it and lasts
 * until it is freed. Emitters share nothing, so threads may each have their own.
 */
#ifndef GCLIFE_EMIT_H
#define GCLIFE_EMIT_H

#ifdef __cplusplus
extern "C" {
#endif

struct gclife_emitter;

/* `language` is a short name for yours; it goes into the trace. */
struct gclife_emitter *gclife_emit_new(const char *language);
void gclife_emit_free(struct gclife_emitter *emitter);

const char *gclife_emit_prologue(struct gclife_emitter *emitter);
const char *gclife_emit_epilogue(struct gclife_emitter *emitter);

/*
 * Declares a type and the place in your user's source where it is allocated, and returns the site's
 * number. The names may contain any characters. `type` and `function` may be null.
 */
unsigned gclife_emit_site(struct gclife_emitter *emitter, const char *type, const char *file,
                          unsigned line, const char *function);

/*
 * Returns a one-line C expression that calls `allocator`, such as GC_malloc, with the C expression
 * `size`, and gives the new object its site. Returns null if the site was not declared.
 */
const char *gclife_emit_allocation(struct gclife_emitter *emitter, unsigned site,
                                   const char *allocator, const char *size);

/*
 * Like gclife_emit_allocation(), for a type that is only known at run time. `type_name` is a C
 * expression for a string, which must never move or change.
 */
const char *gclife_emit_typed_allocation(struct gclife_emitter *emitter, unsigned site,
                                         const char *type_name, const char *allocator,
                                         const char *size);

/*
 * Returns a breakpoint for the C function `symbol`, as one line to write first in its body.
 * `parameters` are the names of all its parameters, ending in null; the function must not be
 * variadic. `module`, `name` and `file` are what reports show, and may contain any characters.
 */
const char *gclife_emit_breakpoint(struct gclife_emitter *emitter, const char *symbol,
                                   const char *const *parameters, const char *module,
                                   const char *name, const char *file, unsigned line);

/* Returns any text as a C string literal. */
const char *gclife_emit_string(struct gclife_emitter *emitter, const char *text);

/* These return arguments for the C compiler, ending in null. Put the link flags before -lgc. */
const char *const *gclife_emit_compile_flags(struct gclife_emitter *emitter);
const char *const *gclife_emit_link_flags(struct gclife_emitter *emitter);

#ifdef __cplusplus
}
#endif

#endif
