/* Reads traces, through libbabeltrace2, into a model. */
#ifndef GCLIFE_READER_H
#define GCLIFE_READER_H

#include "model/model.h"

/*
 * The reader calls this now and then with the share of the trace's time that it has read, from 0 to
 * 1.
 */
typedef void reader_progress(double done);

/*
 * Returns null if there is nothing to show. If a trace fails part of the way through, the model has
 * what was read, and the failure is one of its problems. `interests` and `progress` may be null.
 */
struct model *reader_read(char *const *folders, const struct interests *interests,
                          reader_progress *progress, GError **error);

/* Gives the model the names that a CTF trace carries. reader_read() does this itself. */
void reader_load_names(struct model *model, const char *trace);

/* A follower reads the dumps of a flight recorder, one after the other, into a single model. */
struct follower;

enum following {
	FOLLOWED,
	FOLLOWING_NEEDS_MORE, /* the dump was not read: it begins after the previous one's end */
	FOLLOWING_FAILED,
};

struct follower *follower_new(struct model *model);
void follower_free(struct follower *follower);
/*
 * `is_all` means that the flight recorder holds nothing earlier than this dump. A gap before the
 * dump then becomes one of the model's problems.
 */
enum following follower_read(struct follower *follower, const char *folder, bool is_all,
                             GError **error);
/* Returns the time up to which the model has everything that was written. */
uint64_t follower_time(const struct follower *follower);

/*
 * Whether babeltrace2 is decoding a trace, so that a crash now would be its own. This is safe in a
 * signal handler.
 */
bool reader_is_decoding(void);

#endif
