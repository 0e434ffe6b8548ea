/*
 * Follows a flight recorder as it runs: each round dumps it, and reads the records that are new.
 * LTTng's own live mode would need a relay daemon, whose ports are open to every user of the
 * machine.
 */
#ifndef GCLIFE_DUMP_READER_H
#define GCLIFE_DUMP_READER_H

#include "load/reader.h"

struct dump_reader {
	struct follower *follower;
	uint64_t buffer;
	/* Each dump takes only the last 1/part of the buffer, since the rest was read before. */
	unsigned part;
	unsigned rounds;
};

/* Returns a size of buffer that holds what a busy process writes between two rounds. */
uint64_t dump_reader_usual_buffer(void);

/* `buffer` is the size of the flight recorder. */
void dump_reader_start(struct dump_reader *reader, uint64_t buffer, struct model *model);
/* Runs one round on the session of that name. */
bool dump_reader_catch_up(struct dump_reader *reader, const char *session, GError **error);
/* Accepts a reader with all fields zero. */
void dump_reader_clear(struct dump_reader *reader);

#endif
