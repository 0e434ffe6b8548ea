/* Parses a subcommand's options, and the kinds of value that several subcommands take. */
#ifndef GCLIFE_OPTIONS_H
#define GCLIFE_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct usage {
	const char *parameters, *summary; /* for --help */
	const GOptionEntry *options;
	bool ends_at_first_operand; /* later options belong to the program that is run */
};

/*
 * Returns the operands, or null after an error. For --help, it prints the usage and exits. A
 * process runs one subcommand, so the options' values may be kept in static variables and never
 * freed.
 */
GStrv parse_options(char **arguments, const struct usage *usage, GError **error);
/* Parses a size such as 64k. If `text` is null, it leaves `bytes` alone. */
bool read_bytes(const char *option, const char *text, uint64_t *bytes, GError **error);
/* Parses the id of a "process" or a "thread", as `what` says. */
bool read_id(const char *text, const char *what, pid_t *id, GError **error);
/* Fails if there is no operand to name a trace's folder. */
bool require_folders(char *const *operands, const char *command, GError **error);

#endif
