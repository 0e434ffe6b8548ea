/* Reads a file that has one option on each line, without its dashes: `max-alive session=100`. */
#ifndef GCLIFE_OPTION_FILE_H
#define GCLIFE_OPTION_FILE_H

#include <glib.h>
#include <stdbool.h>

/*
 * Sets the options in the table, as the command line would. An option that already has its single
 * value keeps it. The value of an option that takes a DIR is relative to the file's folder.
 * `own_name` is the option that names such files, which a file cannot have. A file without options
 * is an error, since it may have been emptied by mistake. An error names the line.
 */
bool option_file_read(const char *path, const GOptionEntry *options, const char *own_name,
                      GError **error);

#endif
