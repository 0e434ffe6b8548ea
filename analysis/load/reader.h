/* Reads traces, through libbabeltrace2, into a model. */
#ifndef GCLIFE_READER_H
#define GCLIFE_READER_H

#include "model/model.h"

/* Called now and then with how much of the trace's time has been read, from 0 to 1. */
typedef void reader_progress(double done);

/*
 * Null if there is nothing to show. A trace that fails part way gives what was read, with that as
 * one of its problems. `interests` and `progress` may be null.
 */
struct model *reader_read(char *const *folders, const struct interests *interests,
                          reader_progress *progress, GError **error);

/* Reads a flight recorder's dumps, one after the other, into a model that stays open. */
struct follower;

enum following {
	FOLLOWED,
	FOLLOWING_NEEDS_MORE, /* the dump begins after the last one's end, and was not read */
	FOLLOWING_FAILED,
};

struct follower *follower_new(struct model *model);
void follower_free(struct follower *follower);
/* `is_all` says that the recorder holds nothing earlier. A gap is then a problem of the model's. */
enum following follower_read(struct follower *follower, const char *folder, bool is_all,
                             GError **error);
/* The time up to which the model knows all that was written. */
uint64_t follower_time(const struct follower *follower);

/* Whether a crash now would be babeltrace2's, over what it is reading. Safe in a signal handler. */
bool reader_is_decoding(void);

#endif
