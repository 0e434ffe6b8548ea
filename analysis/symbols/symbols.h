/* Turns return addresses into functions and lines, with libdw and the files as they are now. */
#ifndef GCLIFE_SYMBOLS_H
#define GCLIFE_SYMBOLS_H

#include "model/location.h"
#include "model/model.h"

/* Gives a C function's name in the language that it came from, or null. */
typedef char *symbols_unmangle(const char *language, const char *symbol);

/* A file that is gone or has changed is not read, and gets one of the model's notes. */
struct symbols *symbols_new(struct model *model, symbols_unmangle *unmangle);
void symbols_free(struct symbols *symbols);

/* Appends where the function that starts at this address is defined. Gives its arity, or -1. */
int symbols_locate_function(struct symbols *symbols, struct frame code, GArray *locations);
/* The symbol that covers an address, as the file has it; or null. */
const char *symbols_name_at(struct symbols *symbols, struct frame frame);
/* Where in its file the function starts that a return address lies in, or 0. */
uint64_t symbols_start(struct symbols *symbols, struct frame frame);

/* Appends one location, or more if the call was inlined, the innermost first. */
void symbols_locate(struct symbols *symbols, struct frame frame, const char *language,
                    GArray *locations);

/*
 * The user's, if that is the role of any of its locations. The frame must have a module. Code whose
 * file is gone or has changed counts as a library's: the runtime then keeps the frames around it,
 * and a reader that has the right file can still decide.
 */
enum role symbols_role(struct symbols *symbols, struct frame frame);
/* libdw's handle on a file, or null. It lasts as long as the symbols. */
struct Dwfl_Module *symbols_file(struct symbols *symbols, const struct module *module);
/* A variable's name in its source. */
const char *symbols_variable_name(struct symbols *symbols, const char *symbol);
/* The one at an offset in a module's thread-local storage, or null. The module may be null. */
const char *symbols_thread_variable(struct symbols *symbols, const struct module *module,
                                    uint64_t offset);

#endif
