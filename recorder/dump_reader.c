#include "dump_reader.h"

#include "scratch.h"
#include "session.h"

#include <unistd.h>

enum {
	USUAL_BUFFER = 32 << 20,
	SHARE_PER_PROCESSOR = 1 << 20,
	SMALLEST_PART = 8,
	ROUNDS_TO_SHRINK = 16
};

uint64_t dump_reader_usual_buffer(void)
{
	return (uint64_t)MAX(USUAL_BUFFER, sysconf(_SC_NPROCESSORS_CONF) * SHARE_PER_PROCESSOR);
}

void dump_reader_start(struct dump_reader *reader, uint64_t buffer, struct model *model)
{
	*reader = (struct dump_reader){follower_new(model), buffer, 1, 0};
}

static enum following read_dump(struct dump_reader *reader, const char *session, GError **error)
{
	char *folder = scratch_new(error);
	const uint64_t most = reader->part > 1 ? reader->buffer / reader->part : 0;
	enum following result = FOLLOWING_FAILED;
	if (folder && session_dump(session, folder, most, error))
		result =
		        rmdir(folder) == 0 /* no event has been written yet */
		                ? FOLLOWED
		                : follower_read(reader->follower, folder, reader->part == 1, error);
	scratch_remove(folder);
	return result;
}

bool dump_reader_catch_up(struct dump_reader *reader, const char *session, GError **error)
{
	enum following result;
	while ((result = read_dump(reader, session, error)) == FOLLOWING_NEEDS_MORE)
		reader->part /= 2;
	if (reader->rounds++ % ROUNDS_TO_SHRINK == 0 && reader->part < SMALLEST_PART)
		reader->part *= 2;
	return result == FOLLOWED;
}

void dump_reader_clear(struct dump_reader *reader)
{
	g_clear_pointer(&reader->follower, follower_free);
}
