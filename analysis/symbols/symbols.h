/* Turns return addresses into functions and lines, with the facts that binaries.h has of a file. */
#ifndef GCLIFE_SYMBOLS_H
#define GCLIFE_SYMBOLS_H

#include "model/location.h"
#include "model/model.h"
#include "process_language.h"
#include "ranges.h"

/* Returns the source-level name of a function in a compiler's generated C, or null. */
typedef char *symbols_unmangle(const char *language, const char *symbol);

struct symbols *symbols_new(struct model *model, symbols_unmangle *unmangle);
void symbols_free(struct symbols *symbols);

/* Appends the location of the function that starts at `code`. Returns its arity, or -1. */
int symbols_locate_function(struct symbols *symbols, struct frame code, GArray *locations);
/* Returns the mangled symbol that covers an address, or null. */
const char *symbols_name_at(struct symbols *symbols, struct frame frame);
/* Returns the file address of the function that contains a return address, or 0. */
uint64_t symbols_start(struct symbols *symbols, struct frame frame);

/* Appends one location, or more if the call was inlined, the innermost first. */
void symbols_locate(struct symbols *symbols, struct frame frame, const char *language,
                    GArray *locations);
/* The same for a frame of a stack. The frame that it called, if that is known, can correct its
 * line. */
void symbols_locate_call(struct symbols *symbols, struct frame frame, struct frame callee,
                         const char *language, GArray *locations);

/*
 * Returns whose code a frame is. It is the user's if any function inlined there is. The frame must
 * have a module. Code whose file is gone or has changed counts as a library's: the runtime then
 * keeps the frames around it, and a reader that has the right file can still decide.
 */
enum role symbols_role(struct symbols *symbols, struct frame frame);
/*
 * For a frame whose role is ROLE_NAMELESS, returns return addresses around it that have that role
 * too. The range is empty unless the file is stripped and at hand.
 */
struct range symbols_nameless_around(struct symbols *symbols, struct frame frame);
/* Whether a function's name is only an address in this module. */
bool symbols_is_address_in(const char *function, const struct module *module);
/* libdw's handle on a file, or null. binaries.h says who may use it. */
struct Dwfl_Module *symbols_file(struct symbols *symbols, const struct module *module);
struct model *symbols_model(const struct symbols *symbols);
/* Returns the name that a variable has in the source. */
const char *symbols_variable_name(struct symbols *symbols, const char *symbol);
/*
 * Names the variable at an offset in a module's thread-local storage. Returns null if there is
 * none, or if `module` is null.
 */
const char *symbols_thread_variable(struct symbols *symbols, const struct module *module,
                                    uint64_t offset);

#endif
