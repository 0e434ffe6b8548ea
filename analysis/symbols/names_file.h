/*
 * The files in which a trace carries its facts (see facts.h). Each is compressed text, and is only
 * appended to. It is written in batches that end with a checksum, so a file that is still growing,
 * or whose writer was killed, can be read up to its last whole batch.
 */
#ifndef GCLIFE_NAMES_FILE_H
#define GCLIFE_NAMES_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The subfolder of the user's trace that has the files, and the end of their names. */
#define NAMES_FOLDER "names"
#define NAMES_SUFFIX ".gz"

/*
 * The file is created in the folder of names below `trace`, when there is first something to write.
 * It stops growing at about `most` bytes.
 */
struct names_writer *names_writer_new(const char *trace, uint64_t most);
/* `subject` and `question` come from fact_question(). */
void names_writer_add(struct names_writer *writer, const char *subject, const char *question,
                      const char *answer);
/* Writes a batch. After a failure, the writer drops all that it is given, and succeeds. */
bool names_writer_flush(struct names_writer *writer, GError **error);
void names_writer_free(struct names_writer *writer);

typedef void names_taker(void *data, const char *subject, const char *question, const char *answer);

/* Hands on the facts of each whole batch. Returns false if the file is damaged or unreadable. */
bool names_file_read(const char *path, names_taker *take, void *data);
/* Returns the sorted paths of the files of names in a folder of names. */
GPtrArray *names_files_in(const char *folder);

#endif
