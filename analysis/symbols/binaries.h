/*
 * A binary is a program or a library, of which each process that loads it has a module. All that a
 * reader wants to know of a binary is asked here, as a question whose answer is a fact (facts.h).
 * The answer comes from the trace's own names, or else from the binary's file. The recorder makes
 * those names by asking the same questions, with a writer that keeps each answer.
 *
 * Code that reads a binary's file in any other way makes a report depend on that file. Only a
 * snapshot from outside does so, while it works out the types that it then writes to the trace.
 */
#ifndef GCLIFE_BINARIES_H
#define GCLIFE_BINARIES_H

#include "debug_info.h"
#include "facts.h"
#include "names_file.h"

/* Reads a trace's files of names. Call this before any question. */
void binaries_load_names(struct model *model, const char *folder);
/* From now on, each answer that is given goes to the writer once. The writer may be null. */
void binaries_set_writer(struct model *model, struct names_writer *writer);
/* Returns a new descriptor of a module's file, or -1 to have the file searched for. */
typedef int module_opener(const struct module *module);
void binaries_set_opener(struct model *model, module_opener *opener);

/* The result lasts as long as the model. It is null if the module is. */
struct binary *binary_of(struct model *model, const struct module *module);
/* Stands for the source files on the machine of the recording. It has no file of its own. */
struct binary *binary_of_sources(struct model *model);
struct model *binary_model(const struct binary *binary);

/* Appends an answer. It may use binary_file(), and `subject` is what the asker passed. */
typedef void fact_finder(struct binary *binary, const void *subject, GString *answer);

/*
 * Answers a question, which must come from fact_question() and is freed. If the binary's file was
 * stripped when the trace got its names, a file with more symbols comes first. If there is no
 * answer, the fact's `at` is null and the model gets a note. `binary` may be null.
 */
struct fact binary_ask(struct binary *binary, char *question, fact_finder *find,
                       const void *subject);
/* The same, for a question whose answer does not depend on symbols. It leaves no note. */
struct fact binary_ask_plainly(struct binary *binary, char *question, fact_finder *find,
                               const void *subject);

/* For answers that are used without being encoded, unless there is a writer. */
struct fact binary_recall(struct binary *binary, const char *question);
bool binary_has_writer(const struct binary *binary);
void binary_tell(struct binary *binary, const char *question, const char *answer);
/* Returns a number that no earlier call has returned for this binary, starting at 1. */
uint64_t binary_next_number(struct binary *binary);

enum detail { DETAIL_UNKNOWN, DETAIL_EXPORTS, DETAIL_SYMBOLS, DETAIL_LINES };

/* Returns how much is known of the binary. This may load or download its debug information. */
enum detail binary_detail(struct binary *binary);
/* Whether a file was found that has more detail than the trace's names. */
bool binary_has_better_file(struct binary *binary);
/* Adds the binary to the one note that says which files lack symbols, and how to get those. */
void binary_note_lack(struct binary *binary);

/* These return null if the file is gone or has changed. The results last until binary_close(). */
Dwfl_Module *binary_file(struct binary *binary);
struct debug_info *binary_debug(struct binary *binary);

/* What higher modules have read from the file, and keep with it. */
enum binary_part { PART_FUNCTIONS, PART_UNITS, PART_SOURCES, BINARY_PARTS };

/* Returns the place of a part, which is null at first. binary_close() frees the part. */
void **binary_part(struct binary *binary, enum binary_part part, GDestroyNotify free_part);
/* Lets go of the file. It is searched for again if a new question needs it. */
void binary_close(struct binary *binary);

#endif
